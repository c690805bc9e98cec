#include "ui/state/follower.h"

namespace tdscope::ui {

namespace {

constexpr std::chrono::milliseconds kUsualPause{500};

}  // namespace

Follower::Follower(Workspace& workspace, QObject* parent) : QObject(parent), m_workspace(workspace) {
  connect(&m_timer, &QTimer::timeout, this, &Follower::poll);
}

void Follower::setFollowing(bool following) {
  m_job.abandon();
  m_isFollowing = following;
  m_rate = {};
  m_seen.reset();
  if (following) {
    m_timer.start(kUsualPause);
  } else {
    m_timer.stop();
    for (int place = 0; place < m_workspace.count(); ++place) m_workspace.catchUp(place);
  }
  emit looked({});
}

void Follower::setStaysOnNewest(bool stays) {
  m_staysOnNewest = stays;
  if (stays && m_workspace.current() >= 0) goToNewest();
}

void Follower::poll() {
  if (m_workspace.current() < 0 || m_job.isRunning()) return;
  const OpenDatasetPtr dataset = m_workspace.newest(m_workspace.current());
  if (dataset->isTemporary || dataset->path.empty()) return;
  if (m_seen.lock() != dataset) m_state = {};
  const bool wasIdle = GuiScheduler::instance().isIdle();
  m_job.start(
      {},
      [dataset, key = m_workspace.selection().key, state = m_state](const Job& job) {
        const PollAnswer found = dataset->ask(PollRequest{key, state}, job);
        const auto fresh =
            found.changed ? std::make_shared<const OpenDataset>(dataset->service(), *found.changed, job) : nullptr;
        return std::pair{found, fresh};
      },
      [this, dataset, wasIdle](const std::pair<PollAnswer, OpenDatasetPtr>& found) {
        const int place = m_workspace.current();
        if (place >= 0 && m_workspace.newest(place) == dataset) take(place, found.first, found.second, wasIdle);
        emit looked({});
      },
      [this](const JobFailure& failure) { emit looked(failure.message); });
}

void Follower::take(int place, const PollAnswer& found, const OpenDatasetPtr& fresh, bool wasIdle) {
  m_state = found.state;
  m_rate.note(found.growth.newSteps);
  m_timer.setInterval(static_cast<int>(1000 * found.pauseSeconds()));
  if (fresh) {
    m_seen = fresh;
    m_workspace.offer(place, fresh);
  }
  if (!found.growth.nans.empty()) emit nansFound(m_workspace.idOf(place), found.growth.nans);
  // A new snapshot restarts every view's scan, so a long one would never finish.
  if (!wasIdle || m_workspace.newest(place) == m_workspace.dataset(place)) return;
  m_workspace.catchUp(place);
  if (m_staysOnNewest && m_workspace.episode().empty()) goToNewest();
}

void Follower::goToNewest() {
  const OpenDataset& dataset = *m_workspace.dataset(m_workspace.current());
  const std::int64_t filled = filledRowsOf(dataset.rows, dataset.batchSize);
  if (filled > 0) m_workspace.setRow(dataset.numbering().ageOf(dataset.ring().storedRow(filled - 1)));
}

}  // namespace tdscope::ui
