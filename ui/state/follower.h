#pragma once
#include <QObject>
#include <QTimer>

#include "ui/state/workspace.h"

namespace tdscope::ui {

/// Keeps the current dataset fresh while another process writes it. It polls, since writes through a mapping raise no
/// file events.
class Follower final : public QObject {
  Q_OBJECT
 public:
  explicit Follower(Workspace& workspace);

  void setFollowing(bool following);
  void setStaysOnNewest(bool stays);

 signals:
  /// Why the last look failed, as it does while a checkpoint is being replaced; empty if it did not.
  void looked(const QString& failure);

 private:
  void poll();
  void goToNewest();

  Workspace& m_workspace;
  QTimer m_timer;
  LatestJob m_job{Lane::Scan};
  LiveState m_state;
  std::weak_ptr<const OpenDataset> m_seen;  // what m_state is of
  bool m_staysOnNewest = false;
};

}  // namespace tdscope::ui
