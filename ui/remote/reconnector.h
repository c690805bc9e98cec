#pragma once
#include <QTimer>

#include <list>

#include "ui/remote/logins.h"
#include "ui/state/workspace.h"

namespace tdscope::ui {

/// Logs in again after a connection is lost, and puts new snapshots in place of that host's datasets. The selection,
/// the cursor and the pins stay.
class Reconnector final : public QObject {
  Q_OBJECT

 public:
  enum class State : std::uint8_t { Connected, Reconnecting, WaitsForUser };
  struct HostState {
    Remote remote;
    State state = State::Connected;
    QString reason;  ///< Why the last attempt failed.
  };

  Reconnector(Workspace& workspace, Logins& logins);

  /// Those of the open datasets.
  [[nodiscard]] std::vector<HostState> hosts() const;
  void retryNow(const Remote& remote);

 signals:
  void changed();
  void lost(const QString& message);
  void recovered(const QString& message);

 private:
  struct Outage {
    HostState host;
    std::size_t attempts = 0;
    QTimer pause;
    LatestJob job{Lane::Action};
  };
  struct Reopened;

  /// The places of the datasets there whose connection has ended.
  [[nodiscard]] std::vector<int> lostOn(const Remote& remote) const;
  void review();
  void attempt(Outage& outage);
  void adopt(Outage& outage, const Reopened& reopened);
  void noteFailure(Outage& outage, const QString& reason, bool mayTryAgain);

  Workspace& m_workspace;
  Logins& m_logins;
  std::list<Outage> m_outages;
};

}  // namespace tdscope::ui
