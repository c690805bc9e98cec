#pragma once
#include <QTimer>
#include <QWidget>

#include <memory>

#include "ui/jobs/gui_scheduler.h"
#include "ui/state/settings.h"

class QLabel;
class QProgressBar;
class QToolButton;

namespace tdscope::ui {

/// The oldest job that has run long enough to notice, with its progress and a button that cancels it. A long scan
/// beside a cluster gets a button that moves it there.
class JobIndicator final : public QWidget {
 public:
  JobIndicator(Settings& settings, QWidget* parent);

 private:
  void refresh();

  QLabel* m_label;
  QProgressBar* m_bar;
  QToolButton* m_offer;
  QLabel* m_queue;
  QTimer m_timer{this};
  std::shared_ptr<JobTicket> m_shown;
};

}  // namespace tdscope::ui
