
#include "core/vocabulary/requests/episodes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/answers/results.h"
#include "app/answers/text_table.h"
#include "app/cli/command.h"
#include "app/cli/save_place.h"
#include "app/cli/target.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope::cli {
namespace {

/// The episodes that are listed. They are fetched a page at a time, so they are best visited in order.
class PickedEpisodes {
 public:
  struct Item {
    std::int64_t place = 0;
    EpisodeSummary summary;
    Shape start;
    std::vector<double> agentReturns;
  };

  PickedEpisodes(const Snapshot& dataset, const FoundEpisodes& found, const Index& picked)
      : m_dataset(dataset), m_found(found), m_places(applyIndex(Layout::contiguous({found.count}, 1), picked)) {}

  [[nodiscard]] std::int64_t count() const { return m_places.elementCount(); }

  [[nodiscard]] std::vector<std::int64_t> placesOf(Range items) const {
    std::vector<std::int64_t> places;
    for (std::int64_t i = items.begin; i < items.end; ++i) places.push_back(m_places.offsetOf(i));
    return places;
  }

  [[nodiscard]] Item at(std::int64_t i) {
    if (i < m_held.begin || i >= m_held.end) {
      m_held = {i, std::min(i + kEpisodesPerPage, count())};
      m_page = m_dataset.ask(EpisodePageRequest{m_found.list, placesOf(m_held)});
    }
    const auto onPage = static_cast<std::size_t>(i - m_held.begin);
    const EpisodeSummary& summary = m_page.episodes.at(onPage);
    const std::span<const double> agents = m_page.agentReturnsOf(onPage);
    return {m_places.offsetOf(i), summary, unravel(summary.start, m_found.batchSize), {agents.begin(), agents.end()}};
  }

 private:
  const Snapshot& m_dataset;
  const FoundEpisodes& m_found;
  Layout m_places;
  Range m_held;
  EpisodePage m_page;
};

std::vector<std::string> episodeCells(const PickedEpisodes::Item& item) {
  const EpisodeSummary& episode = item.summary;
  return {std::to_string(item.place), fmt::format("{}", fmt::join(item.start, ", ")), formatCount(episode.length),
          fmt::format("{:.6g}", episode.totalReturn), episode.describeEnding()};
}

void printEpisodeTable(Console& console, PickedEpisodes& picked) {
  TextTable table("rrrrl", {"EPISODE", "START", "LENGTH", "RETURN", "ENDING"});
  const Job job = console.job("Listing");
  for (std::int64_t i = 0; i < picked.count(); ++i) {
    job.checkpoint();
    table.widenFor(episodeCells(picked.at(i)));
  }
  console.print(table.render());
  console.printEach(picked.count(), [&](std::int64_t i) { return table.line(episodeCells(picked.at(i))); });
}

class EpisodesCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    m_target.declareStepKeys(arguments);
    arguments.flag("--by-id", m_byId, "Join fragments that have the same trajectory id");
    arguments.optional("--pick", m_picked, "Only these episodes, by their place in the list: 3, -5: or [0,7]");
    arguments.optionalPath("--save", m_destination, "Save the listed episodes as a checkpoint that TorchRL loads");
    m_place.declare(arguments);
  }

  ExitStatus run(Console& console, Machines& machines) override {
    const Snapshot dataset = m_target.open(console, machines, true).dataset;
    const FoundEpisodes found = dataset.ask(EpisodesRequest{m_byId}, console.job("Reading"));
    if (found.canJoin)
      console.tell(
          "some episodes stop with no done flag and their id recurs, as when environments are flattened into one "
          "dimension; --by-id joins them");
    PickedEpisodes picked(dataset, found, parseIndex(m_picked.value_or("")));

    SavedRows saved;
    if (m_destination) {
      saved =
          m_place.write(dataset, {*m_destination}, console.job("Saving"), [&](const std::string& path, const Job& job) {
            return dataset.ask(SaveEpisodesRequest{found.list, picked.placesOf({0, picked.count()}), path}, job);
          });
      if (dataset.isRemote()) console.tell("saved to " + m_place.addressOf(dataset, *m_destination));
      console.tellWarnings(saved.warnings);
    }
    const std::int64_t filled = elementCount(found.batchSize);
    const std::int64_t capacity = elementCount(dataset.batchSize);
    if (console.wantsJson()) {
      console.printJson(episodesSummaryJson(dataset, found).add("warnings", saved.warnings), "episodes", picked.count(),
                        [&](std::int64_t i) {
                          const PickedEpisodes::Item item = picked.at(i);
                          return episodeJson(found, item.summary, item.agentReturns);
                        });
    } else {
      printEpisodeTable(console, picked);
      console.print(fmt::format("\n{} of {} steps filled{}\n", formatCount(filled), formatCount(capacity),
                                dataset.rows.isEstimated ? " (estimated)" : ""));
    }
    return saved.hasFindings ? ExitStatus::Findings : ExitStatus::Done;
  }

 private:
  Target m_target;
  bool m_byId = false;
  std::optional<std::string> m_picked;
  std::optional<std::string> m_destination;
  SavePlace m_place;
};

}  // namespace

const CommandInfo kEpisodesCommand{"episodes", "List a replay buffer's episodes, oldest first",
                                   "episodes buffer --pick -3: --save newest", makeCommand<EpisodesCommand>};

}  // namespace tdscope::cli
