#pragma once
#include <QGroupBox>

#include "core/vocabulary/requests/summaries.h"
#include "ui/state/workspace.h"

namespace tdscope::ui {

class FactGrid;

/// The statistics of the selected values or, for a dict, what it is.
class StatisticsPanel final : public QGroupBox {
  Q_OBJECT
 public:
  StatisticsPanel(const Workspace& workspace, QWidget* parent);

 private:
  void showFocus(const Focus& focus);
  void showDict(const Focus& focus);
  void showStatistics(const std::optional<Statistics>& stats);

  FactGrid* m_facts;
  LatestJob m_job{Lane::Scan};
};

}  // namespace tdscope::ui
