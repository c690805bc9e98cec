#pragma once
#include <QLabel>
#include <QTimer>

#include "ui/state/workspace.h"

namespace tdscope::ui {

/// How much is mapped, against how much private memory the process takes.
class MemoryGauge final : public QLabel {
  Q_OBJECT
 public:
  MemoryGauge(const Workspace& workspace, QWidget* parent);

  /// From then on it changes only with the selection, for a window whose every change costs traffic.
  void stopTicking() { m_timer.stop(); }

 private:
  void refresh();

  const Workspace& m_workspace;
  QTimer m_timer{this};
};

}  // namespace tdscope::ui
