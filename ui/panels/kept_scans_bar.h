#pragma once
#include <QTimer>
#include <QWidget>

#include "ui/common/notice.h"
#include "ui/state/workspace.h"

class QLabel;

namespace tdscope::ui {

/// Says how old the kept scans are on which the current dataset's answers rest, and offers to scan again. It is hidden
/// while there are none.
class KeptScansBar final : public QWidget {
  Q_OBJECT
 public:
  KeptScansBar(const Workspace& workspace, QWidget* parent);

  /// Scans the current dataset, and keeps all that its views need.
  void prepare();

 signals:
  /// Its kept scans are gone, so a reload reads the data.
  void forgotten();
  void finished(Tone tone, const QString& message);

 private:
  void refresh();
  void rescan();

  const Workspace& m_workspace;
  QLabel* m_label;
  QTimer m_timer{this};
  LatestJob m_preparing{Lane::Action};
  LatestJob m_forgetting{Lane::Action};
};

}  // namespace tdscope::ui
