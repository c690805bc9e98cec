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

class EpisodesCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    m_target.declareStepKeys(arguments);
    arguments.flag("--by-id", m_byId, "Join fragments that have the same trajectory id");
    arguments.optional("--pick", m_picked, "Only these episodes, by their place in the list: 3, -5: or [0,7]");
    arguments.optional("--save", m_destination, "Save the listed episodes as a checkpoint that TorchRL loads");
  }

  ExitStatus run(Console& console) override {
    const DatasetPtr dataset = m_target.open(console).dataset;
    const Steps steps(*dataset);
    const std::vector<Episode> fragments = findEpisodes(steps, console.job("Reading"));
    const std::vector<Episode> joined = joinedById(fragments);
    if (!m_byId && joined.size() < fragments.size())
      console.tell(
          "some episodes stop with no done flag and their id recurs, as when environments are flattened into one "
          "dimension; --by-id joins them");
    const std::vector<Episode>& episodes = m_byId ? joined : fragments;

    const Layout picked =
        applyIndex(Layout::contiguous({std::ssize(episodes)}, 1), parseIndex(m_picked.value_or(""))).coalesced();
    Json::Array listed;
    TextTable table("rrrrl", {"EPISODE", "START", "LENGTH", "RETURN", "ENDING"});
    std::vector<Shape> rows;
    for (std::int64_t i = 0; i < picked.elementCount(); ++i) {
      const std::int64_t number = picked.byteOffset + (picked.axes.empty() ? 0 : picked.axes[0].offsetOf(i));
      const Episode& episode = episodes[static_cast<std::size_t>(number)];
      const Shape start = steps.storedIndex(episode.pieces[0].first);
      listed.push_back(episodeJson(episode, start));
      table.addRow({std::to_string(number), fmt::format("{}", fmt::join(start, ", ")), formatCount(episode.length),
                    fmt::format("{:.6g}", episode.totalReturn), describeEnding(episode)});
      if (m_destination) addStoredRows(episode, steps, rows);
    }
    if (m_destination) saveCheckpoint(pickRows(*dataset, rows), *m_destination, console.job("Saving"));

    const std::int64_t capacity = elementCount(dataset->dict().batchSize());
    const Json all = Json::Object{{"length", steps.count()},
                                  {"capacity", capacity},
                                  {"length_estimated", dataset->rows.isEstimated},
                                  {"episodes", listed}};
    console.print(console.wantsJson() ? all.dump() + "\n"
                                      : table.render() + fmt::format("\n{} of {} steps filled{}\n",
                                                                     formatCount(steps.count()), formatCount(capacity),
                                                                     dataset->rows.isEstimated ? " (estimated)" : ""));
    return ExitStatus::Done;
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
