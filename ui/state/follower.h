#pragma once
#include <QObject>
#include <QTimer>

#include "core/vocabulary/results/write_rate.h"
#include "ui/state/workspace.h"

namespace tdscope::ui {

/// Keeps the current dataset fresh while another process writes it. It polls, since writes through a mapping raise no
/// file events.
class Follower final : public QObject {
  Q_OBJECT
 public:
  Follower(Workspace& workspace, QObject* parent);

  void setFollowing(bool following);
  [[nodiscard]] bool isFollowing() const { return m_isFollowing; }
  void setStaysOnNewest(bool stays);
  [[nodiscard]] std::optional<double> stepsPerSecond() const { return m_rate.stepsPerSecond(); }

 signals:
  /// Why the last poll failed, as it does while a checkpoint is being replaced; empty if it did not.
  void looked(const QString& failure);
  /// In the new rows of the dataset with that id.
  void nansFound(int dataset, const tdscope::Problems& nans);

 private:
  void poll();
  void take(int place, const PollAnswer& found, const OpenDatasetPtr& fresh, bool wasIdle);
  void goToNewest();

  Workspace& m_workspace;
  QTimer m_timer{this};
  LatestJob m_job{Lane::Scan};
  LiveState m_state;
  std::weak_ptr<const OpenDataset> m_seen;  // what m_state is of
  WriteRate m_rate;
  bool m_isFollowing = false;
  bool m_staysOnNewest = false;
};

}  // namespace tdscope::ui
