#include "core/inspect/episodes.h"

#include <fmt/format.h>

#include "app/cli/command.h"
#include "app/cli/target.h"
#include "app/cli/text_table.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/inspect/save_rows.h"

namespace tdscope::cli {
namespace {

Json episodeJson(const Episode& episode, const Shape& start) {
  Json item = Json::Object{{"start", start.size() == 1 ? Json(start[0]) : Json(start)},
                           {"length", episode.length},
                           {"return", episode.totalReturn},
                           {"complete", episode.isComplete()},
                           {"ending", endingWord(episode.ending)},
                           {"may_lack_start", episode.mayLackStart}};
  if (!episode.agentReturns.empty()) item.add("agent_returns", episode.agentReturns);
  return item;
}

/// The episodes that are listed.
struct PickedEpisodes {
  const Steps& steps;
  EpisodeList all;
  Layout places;

  [[nodiscard]] std::int64_t count() const { return places.elementCount(); }
  [[nodiscard]] Episode at(std::int64_t i) const { return all[static_cast<std::size_t>(places.offsetOf(i))]; }
  [[nodiscard]] Shape startOf(const Episode& episode) const { return steps.storedIndex(episode.pieces[0].first); }
};

void printEpisodeTable(Console& console, const PickedEpisodes& picked) {
  const auto cellsOf = [&](std::int64_t i) -> std::vector<std::string> {
    const Episode episode = picked.at(i);
    return {std::to_string(picked.places.offsetOf(i)), fmt::format("{}", fmt::join(picked.startOf(episode), ", ")),
            formatCount(episode.length), fmt::format("{:.6g}", episode.totalReturn), describeEnding(episode)};
  };
  TextTable table("rrrrl", {"EPISODE", "START", "LENGTH", "RETURN", "ENDING"});
  const Job job = console.job("Listing");
  for (std::int64_t i = 0; i < picked.count(); ++i) {
    job.checkpoint();
    table.widenFor(cellsOf(i));
  }
  console.print(table.render());
  console.printEach(picked.count(), [&](std::int64_t i) { return table.line(cellsOf(i)); });
}

class EpisodesCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    m_target.declareStepKeys(arguments);
    arguments.flag("--by-id", m_byId, "Join fragments that have the same trajectory id");
    arguments.optional("--pick", m_picked, "Only these episodes, by their place in the list: 3, -5: or [0,7]");
    arguments.optionalPath("--save", m_destination, "Save the listed episodes as a checkpoint that TorchRL loads");
  }

  ExitStatus run(Console& console) override {
    const DatasetPtr dataset = m_target.open(console, true).dataset;
    const Steps steps(*dataset);
    const EpisodeList fragments = findEpisodes(steps, console.job("Reading"));
    const EpisodeList joined = fragments.joinedById();
    if (!m_byId && joined.size() < fragments.size())
      console.tell(
          "some episodes stop with no done flag and their id recurs, as when environments are flattened into one "
          "dimension; --by-id joins them");
    const EpisodeList& episodes = m_byId ? joined : fragments;
    const Layout all = Layout::contiguous({static_cast<std::int64_t>(episodes.size())}, 1);
    const PickedEpisodes picked{steps, episodes, applyIndex(all, parseIndex(m_picked.value_or("")))};

    SavedRows saved;
    if (m_destination) {
      std::vector<Shape> rows;
      for (std::int64_t i = 0; i < picked.count(); ++i) addStoredRows(picked.at(i), steps, rows);
      saved = saveCheckpoint(pickRows(*dataset, rows), *m_destination, console.job("Saving"));
      console.tellWarnings(saved.warnings);
    }
    const std::int64_t capacity = elementCount(dataset->dict().batchSize());
    if (console.wantsJson()) {
      const Json::Object summary{{"length", steps.count()},
                                 {"capacity", capacity},
                                 {"length_estimated", dataset->rows.isEstimated},
                                 {"order_estimated", dataset->rows.order != RingOrder::Known},
                                 {"warnings", saved.warnings}};
      console.printJson(summary, "episodes", picked.count(), [&](std::int64_t i) {
        const Episode episode = picked.at(i);
        return episodeJson(episode, picked.startOf(episode));
      });
    } else {
      printEpisodeTable(console, picked);
      console.print(fmt::format("\n{} of {} steps filled{}\n", formatCount(steps.count()), formatCount(capacity),
                                dataset->rows.isEstimated ? " (estimated)" : ""));
    }
    return saved.hasFindings ? ExitStatus::Findings : ExitStatus::Done;
  }

 private:
  Target m_target;
  bool m_byId = false;
  std::optional<std::string> m_picked;
  std::optional<std::string> m_destination;
};

}  // namespace

const CommandInfo kEpisodesCommand{"episodes", "List a replay buffer's episodes, oldest first",
                                   "episodes buffer --pick -3: --save newest", makeCommand<EpisodesCommand>};

}  // namespace tdscope::cli
