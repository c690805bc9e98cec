#pragma once
#include <QLabel>

#include "ui/state/workspace.h"

namespace tdscope::ui {

/// How much is mapped, against how much private memory the process takes.
class MemoryGauge final : public QLabel {
  Q_OBJECT
 public:
  MemoryGauge(const Workspace& workspace, QWidget* parent);

 private:
  void refresh();

  const Workspace& m_workspace;
};

}  // namespace tdscope::ui
