#include "ui/remote/reconnector.h"

#include <array>

#include "core/base/error.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {

struct Reconnector::Reopened {
  std::vector<std::pair<OpenDatasetPtr, OpenDatasetPtr>> oldAndNew;  // no new one for a temporary result
  QString problem;
};

Reconnector::Reconnector(Workspace& workspace, Logins& logins) : m_workspace(workspace), m_logins(logins) {
  connect(&logins, &Logins::connectionLost, this, &Reconnector::review);
  // Queued, since an outage must not be forgotten from within its own callback.
  for (const auto signal : {&Workspace::datasetAdded, &Workspace::datasetRemoved, &Workspace::datasetRefreshed})
    connect(&workspace, signal, this, &Reconnector::review, Qt::QueuedConnection);
}

std::vector<Reconnector::HostState> Reconnector::hosts() const {
  std::vector<HostState> all;
  for (int place = 0; place < m_workspace.count(); ++place) {
    const Remote* remote = m_workspace.dataset(place)->service()->remote();
    if (remote == nullptr || std::ranges::count(all, *remote, &HostState::remote) > 0) continue;
    const auto outage = std::ranges::find(m_outages, *remote, [](const Outage& each) { return each.host.remote; });
    all.push_back(outage != m_outages.end() ? outage->host : HostState{*remote});
  }
  return all;
}

std::vector<int> Reconnector::lostOn(const Remote& remote) const {
  std::vector<int> places;
  for (int place = 0; place < m_workspace.count(); ++place) {
    const Service& service = *m_workspace.dataset(place)->service();
    if (service.remote() != nullptr && *service.remote() == remote && !service.isConnected()) places.push_back(place);
  }
  return places;
}

void Reconnector::review() {
  m_outages.remove_if([this](const Outage& outage) { return lostOn(outage.host.remote).empty(); });
  for (const HostState& host : hosts()) {
    if (host.state != State::Connected || lostOn(host.remote).empty()) continue;
    Outage& outage = m_outages.emplace_back();
    outage.host = {host.remote, State::Reconnecting};
    outage.pause.setSingleShot(true);
    connect(&outage.pause, &QTimer::timeout, this, [this, &outage] { attempt(outage); });
    outage.pause.start(std::chrono::seconds(1));
    emit lost(tr("The connection to %1 was lost. The views keep their last pictures until it is back.")
                  .arg(shown(host.remote.host.label())));
  }
  emit changed();
}

void Reconnector::retryNow(const Remote& remote) {
  for (Outage& outage : m_outages) {
    if (outage.host.remote != remote) continue;
    outage.attempts = 0;
    attempt(outage);
  }
}

void Reconnector::attempt(Outage& outage) {
  outage.pause.stop();
  outage.host.state = State::Reconnecting;
  std::vector<OpenDatasetPtr> datasets;
  for (const int place : lostOn(outage.host.remote)) datasets.push_back(m_workspace.dataset(place));
  const auto reopen = [connections = m_logins.connections(), remote = outage.host.remote, datasets](const Job& job) {
    const ServicePtr service = connections->connect(remote, job);
    Reopened reopened;
    for (const OpenDatasetPtr& old : datasets) {
      try {
        OpenDatasetPtr fresh;
        if (!old->isTemporary && !old->path.empty())
          fresh = std::make_shared<const OpenDataset>(
              service, service->ask(OpenRequest{old->path, old->options, true}, job).opened.at(0), job);
        reopened.oldAndNew.emplace_back(old, fresh);
      } catch (const Error& error) {
        reopened.problem = shown(error.what());
      }
    }
    return reopened;
  };
  outage.job.start(
      {}, reopen, [this, &outage](const Reopened& reopened) { adopt(outage, reopened); },
      [this, &outage, promptsBefore = m_logins.promptCount()](const JobFailure& failure) {
        // Trying a refused login again and again would get the account or the address locked out.
        const bool wasRefused = m_logins.promptCount() != promptsBefore ||
                                failure.message.contains("Permission denied") ||
                                failure.message.contains("Host key verification failed");
        noteFailure(outage, failure.cancelled ? tr("the login was cancelled") : failure.message,
                    failure.disconnected && !wasRefused);
      });
  emit changed();
}

void Reconnector::adopt(Outage& outage, const Reopened& reopened) {
  QString message = tr("Connected to %1 again.").arg(shown(outage.host.remote.host.label()));
  for (const auto& [old, fresh] : reopened.oldAndNew) {
    const int place = m_workspace.placeOf(old);
    if (place >= 0 && fresh) m_workspace.refresh(place, fresh);
    if (place < 0 || fresh) continue;
    message += tr(" %1 was only in that host's memory, and is gone.").arg(shown(old->name));
    m_workspace.close(place);
  }
  if (!reopened.oldAndNew.empty()) emit recovered(message);
  if (!lostOn(outage.host.remote).empty()) noteFailure(outage, reopened.problem, true);
}

void Reconnector::noteFailure(Outage& outage, const QString& reason, bool mayTryAgain) {
  constexpr std::array kPauseSeconds{2, 4, 8, 15, 30, 60, 60, 120, 300};
  outage.host.reason = reason;
  if (mayTryAgain && outage.attempts < kPauseSeconds.size()) {
    outage.pause.start(std::chrono::seconds(kPauseSeconds[outage.attempts++]));
  } else {
    outage.host.state = State::WaitsForUser;
    emit lost(tr("Could not connect to %1 again (%2). Reconnect, below the tree, tries once more.")
                  .arg(shown(outage.host.remote.host.label()), reason));
  }
  emit changed();
}

}  // namespace tdscope::ui
