#include "ui/state/follower.h"

namespace tdscope::ui {

Follower::Follower(Workspace& workspace) : m_workspace(workspace) {
  m_timer.setInterval(500);
  connect(&m_timer, &QTimer::timeout, this, &Follower::poll);
}

void Follower::setFollowing(bool following) {
  m_job.abandon();
  if (following) {
    m_timer.start();
  } else {
    m_timer.stop();
  }
  emit looked({});
}

void Follower::setStaysOnNewest(bool stays) {
  m_staysOnNewest = stays;
  if (stays && m_workspace.current() >= 0) goToNewest();
}

void Follower::poll() {
  // A new snapshot restarts every scan, so a long one would never finish.
  if (m_workspace.current() < 0 || !GuiScheduler::instance().isIdle()) return;
  const OpenDatasetPtr dataset = m_workspace.dataset(m_workspace.current());
  if (dataset->isTemporary || dataset->path.empty()) return;
  if (m_seen.lock() != dataset) m_state = {};
  m_job.start(
      {},
      [dataset, key = m_workspace.selection().key, state = m_state](const Job& job) {
        const PollAnswer found = dataset->ask(PollRequest{key, state}, job);
        const auto fresh =
            found.changed ? std::make_shared<const OpenDataset>(dataset->service(), *found.changed, job) : nullptr;
        return std::pair{fresh, found.state};
      },
      [this, dataset](const std::pair<OpenDatasetPtr, LiveState>& found) {
        emit looked({});
        if (m_workspace.current() < 0 || m_workspace.placeOf(dataset) != m_workspace.current()) return;
        m_state = found.second;
        if (!found.first) return;
        m_seen = found.first;
        m_workspace.refresh(m_workspace.current(), found.first);
        if (m_staysOnNewest) goToNewest();
      },
      [this](const JobFailure& failure) { emit looked(failure.message); });
}

void Follower::goToNewest() {
  const OpenDataset& dataset = *m_workspace.dataset(m_workspace.current());
  const Shape& batchSize = dataset.batchSize;
  const std::int64_t filled = batchSize.empty() ? 0 : dataset.rows.filledRows.value_or(batchSize[0]);
  if (filled > 0) m_workspace.setStoredRow(dataset.ring().storedRow(filled - 1));
}

}  // namespace tdscope::ui
