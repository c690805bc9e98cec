#pragma once
#include <QWidget>

#include "ui/state/workspace.h"

namespace tdscope::ui {

/// Says by which layout the selected dataset holds steps, and offers to review them. It hides for other datasets.
class StepsStrip final : public QWidget {
 public:
  StepsStrip(Workspace& workspace, QAction* nameKeys, QAction* review, QWidget* parent);
};

}  // namespace tdscope::ui
