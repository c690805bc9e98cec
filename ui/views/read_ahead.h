#pragma once
#include <array>
#include <map>

#include "core/vocabulary/requests/ahead.h"
#include "ui/jobs/latest_job.h"
#include "ui/state/workspace.h"

namespace tdscope::ui {

/// Playback across a link, where asking for each row in turn would take a round trip a frame. The rows that the cursor
/// is about to reach are fetched a few at a time. Where the link cannot keep up, rows are skipped.
template <typename Request>
class ReadAhead {
 public:
  struct Frame {
    std::int64_t position = 0;
    typename Request::Answer answer;
  };

  [[nodiscard]] static bool suits(const Workspace& workspace, const OpenDataset& dataset) {
    return dataset.isRemote() && workspace.playbackSpeed() > 0;
  }

  void stop() {
    for (LatestJob& job : m_jobs) job.abandon();
    m_ready.clear();
    m_cursor.reset();
    m_thinning = 1;
  }

  /// For each move of the cursor. Returns the newest frame that is due and has not been returned before.
  /// `requestFor(position)` makes the request for one row.
  template <typename RequestFor>
  [[nodiscard]] std::optional<Frame> advance(const OpenDatasetPtr& dataset, std::int64_t position,
                                             std::int64_t rowCount, int speed, const RequestFor& requestFor,
                                             const OnFailure& failed) {
    if (rowCount == 0) return std::nullopt;
    const std::int64_t stride = ceilDiv(speed, kFramesEachSecond) * m_thinning;
    const std::int64_t moved = m_cursor ? ((position - *m_cursor) % rowCount + rowCount) % rowCount : 0;
    if (moved > 2 * std::int64_t{speed}) stop();  // the user has jumped
    if (!m_cursor) m_next = m_lastShown = position;
    const std::int64_t cursor = m_cursor.emplace(m_cursor ? *m_cursor + moved : position);

    m_next = std::max(m_next, cursor + 1);
    for (LatestJob& job : m_jobs) {
      if (job.isRunning() || m_next > cursor + kFramesAhead * stride) continue;
      AheadRequest<Request> batch;
      for (std::int64_t i = 0; i < kFramesEachBatch; ++i)
        batch.rows.push_back(requestFor((m_next + i * stride) % rowCount));
      job.ask(
          {}, dataset, batch, [this, first = m_next, stride](auto answers) { keep(first, stride, std::move(answers)); },
          failed);
      m_next += kFramesEachBatch * stride;
    }

    const auto notDue = m_ready.upper_bound(cursor);
    if (notDue == m_ready.begin()) return std::nullopt;
    m_lastShown = std::prev(notDue)->first;
    Frame frame{m_lastShown % rowCount, std::move(std::prev(notDue)->second)};
    m_ready.erase(m_ready.begin(), notDue);
    return frame;
  }

 private:
  static constexpr std::int64_t kFramesEachSecond = 30;
  static constexpr std::int64_t kFramesEachBatch = 6;
  static constexpr std::int64_t kFramesAhead = 24;

  void keep(std::int64_t step, std::int64_t stride, std::vector<typename Request::Answer> answers) {
    constexpr std::int64_t kMostThinning = 16;
    const std::int64_t lead = (step - m_cursor.value_or(0)) / stride;
    if (lead < -kFramesEachBatch) m_thinning = std::min(m_thinning + 1, kMostThinning);
    if (lead > kFramesAhead / 2) m_thinning = std::max<std::int64_t>(m_thinning - 1, 1);
    for (auto& answer : answers) {
      if (step > m_lastShown) m_ready.emplace(step, std::move(answer));
      step += stride;
    }
  }

  // These count on past the last row, where playback starts over.
  std::optional<std::int64_t> m_cursor;
  std::int64_t m_next = 0;  // the first that has not been asked for
  std::int64_t m_lastShown = 0;
  std::map<std::int64_t, typename Request::Answer> m_ready;

  std::int64_t m_thinning = 1;  // one frame in so many is fetched
  std::array<LatestJob, 2> m_jobs{LatestJob(), LatestJob()};
};

}  // namespace tdscope::ui
