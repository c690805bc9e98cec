#include <fmt/chrono.h>
#include <fmt/format.h>

#include <cmath>
#include <condition_variable>
#include <mutex>
#include <set>

#include "core/base/text.h"
#include "core/operations/episode_pages.h"
#include "core/operations/questions.h"
#include "core/vocabulary/results/write_rate.h"

namespace tdscope {

namespace {

/// Keeps a live buffer's list of episodes, and tells which have just ended.
class EpisodeWatch {
 public:
  using Ended = std::vector<EpisodeSummary>;

  [[nodiscard]] const std::optional<FoundEpisodes>& found() const { return m_found; }

  /// Those that end in the newest `rows`, and have not been told of.
  Ended update(const Snapshot& dataset, std::int64_t rows, const Job& job) {
    EpisodesRequest request{.query = {.filter = fmt::format("complete and age < {}", rows)}, .isOlder = true};
    if (m_found) request.earlier = m_found->list;
    m_found.reset();
    if (dataset.stepLayout.empty()) return {};
    m_found = dataset.ask(request, job);
    Ended ended = dataset.ask(EpisodePageRequest{m_found->list, placesIn({0, m_found->count})}, job).episodes;
    if (rows == 0) m_told.clear();
    m_told.erase(m_told.begin(), m_told.lower_bound(m_found->counts.firstNumber));
    std::erase_if(ended, [&](const EpisodeSummary& episode) { return !m_told.insert(episode.number).second; });
    return ended;
  }

 private:
  std::optional<FoundEpisodes> m_found;
  std::set<std::int64_t> m_told;
};

/// One change of the dataset.
struct LiveChange {
  const Snapshot& dataset;
  const Growth& growth;
  std::optional<double> stepsPerSecond;
  const std::optional<FoundEpisodes>& episodes;
  EpisodeWatch::Ended ended;

  [[nodiscard]] std::int64_t filledSteps() const {
    return elementCount(countedBatchSize(dataset.rows, dataset.batchSize, {}));
  }

  [[nodiscard]] Json json() const {
    const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
    const FoundEpisodes none;
    const auto at = [this](std::size_t i) -> const EpisodeSummary& { return ended[i]; };
    return Json::Object{{"time", now.count()},
                        {"length", filledSteps()},
                        {"capacity", elementCount(dataset.batchSize)},
                        {"oldest_row", dataset.rows.oldestRow},
                        {"guesses", describeGuesses(dataset.rows)},
                        {"new_steps", growth.newSteps ? Json(*growth.newSteps) : Json()},
                        {"steps_per_second", stepsPerSecond ? Json(*stepsPerSecond) : Json()},
                        {"episodes", episodes ? Json(episodes->counts.all) : Json()},
                        {"ended", tableOfEpisodes(episodes ? *episodes : none, ended.size(), at).items()},
                        {"problems", tableOf(growth.nans).items()}};
  }

  [[nodiscard]] std::string lines() const {
    const std::string time = fmt::format("{:%H:%M:%S}  ", localTime());
    const std::string rows = describeRows(dataset.rows, dataset.batchSize);
    std::vector<std::string> parts{
        rows.empty() ? formatCount(filledRowsOf(dataset.rows, dataset.batchSize), "row", "rows") : rows};
    if (growth.newSteps) parts.push_back("+" + formatCount(*growth.newSteps, "step", "steps"));
    if (stepsPerSecond) parts.push_back(formatCount(std::llround(*stepsPerSecond)) + "/s");
    if (episodes) parts.push_back(formatCount(episodes->counts.all, "episode", "episodes"));
    double total = 0;
    for (const EpisodeSummary& episode : ended) total += episode.totalReturn;
    if (!ended.empty())
      parts.push_back(fmt::format("{} ended, with a mean return of {:.6g}", ended.size(),
                                  total / static_cast<double>(ended.size())));
    std::string text = time + join(parts, "; ") + "\n";
    for (const Problem& nan : growth.nans) text += time + formatKey(nan.key) + ": " + printable(nan.message) + "\n";
    return text;
  }
};

void pauseFor(double seconds, const Job& job) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, job.stopToken(), std::chrono::duration<double>(seconds),
                                         [] { return false; });
  job.checkpoint();
}

class WatchOperation final : public Operation {
 public:
  void declare(Options& options) override {
    options.add("count", m_count, "Stop after this many changes, of which the first poll is one");
    options.add("seconds", m_seconds, "Stop after this long");
  }

  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& withProgress) override {
    std::int64_t left = m_count.value_or(std::numeric_limits<std::int64_t>::max());
    const double longest = m_seconds.value_or(std::numeric_limits<double>::infinity());
    const auto secondsLeft = [longest, start = WriteRate::Clock::now()] {
      return longest - std::chrono::duration<double>(WriteRate::Clock::now() - start).count();
    };
    const Snapshot& opened = target.dataset();
    const Job job(withProgress.stopToken());
    PollAnswer last;
    std::string failure;
    while (left > 0) {
      try {
        last = opened.ask(PollRequest{{}, last.state}, job);
        m_rate.note(last.growth.newSteps);
        if (last.changed) tell(frontEnd, Snapshot(opened.service(), *last.changed), last.growth, job);
        left -= last.changed ? 1 : 0;
        failure.clear();
      } catch (const Error& error) {
        // As while a checkpoint is being replaced. A mistake in the arguments will not pass.
        const bool lasts = error.kind() == ErrorKind::Disconnected || !m_hasTold;
        if (lasts) throw;
        if (std::exchange(failure, error.what()) != error.what())
          frontEnd.tell(FrontEnd::Message::Progress, "waiting for the dataset: " + failure);
      }
      if (left == 0 || secondsLeft() <= 0) break;
      pauseFor(std::min(last.pauseSeconds(), secondsLeft()), job);
    }
    return m_sawNan ? ExitStatus::Findings : ExitStatus::Done;
  }

 private:
  void tell(FrontEnd& frontEnd, const Snapshot& dataset, const Growth& growth, const Job& job) {
    const LiveChange seen{dataset, growth, m_rate.stepsPerSecond(), m_episodes.found(),
                          m_episodes.update(dataset, growth.newSteps ? growth.readRows : 0, job)};
    frontEnd.present({[&] { return seen.json(); }, {}, [&](Answer::Print print) { print(seen.lines()); }});
    m_sawNan = m_sawNan || !growth.nans.empty();
    m_hasTold = true;
  }

  std::optional<std::int64_t> m_count;
  std::optional<double> m_seconds;
  WriteRate m_rate;
  EpisodeWatch m_episodes;
  bool m_sawNan = false;
  bool m_hasTold = false;
};

}  // namespace

extern const OperationInfo kWatchOperation{.name = "watch",
                                           .summary = "Print a line for each change of a buffer that is being written",
                                           .example = "watch buffer --seconds 1",
                                           .make = makeOperation<WatchOperation>,
                                           .opensAsSteps = true};

}  // namespace tdscope
