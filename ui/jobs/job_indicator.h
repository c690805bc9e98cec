#pragma once
#include <QTimer>
#include <QWidget>

#include <memory>

#include "ui/jobs/gui_scheduler.h"

class QLabel;
class QProgressBar;

namespace tdscope::ui {

/// The oldest job that has run long enough to notice, with its progress and a button that cancels it.
class JobIndicator final : public QWidget {
 public:
  explicit JobIndicator(QWidget* parent);

 private:
  void refresh();

  QLabel* m_label;
  QProgressBar* m_bar;
  QTimer m_timer;
  std::shared_ptr<JobTicket> m_shown;
};

}  // namespace tdscope::ui
