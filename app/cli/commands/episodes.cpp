
#include "core/vocabulary/requests/episodes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/answers/results.h"
#include "app/answers/text_table.h"
#include "app/cli/command.h"
#include "app/cli/save_place.h"
#include "app/cli/target.h"
#include "app/cli/writing.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/operations/video.h"
#include "core/vocabulary/answer_sheets.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope::cli {
namespace {

/// The episodes that are listed. They are fetched a page at a time, so they are best visited in order.
class PickedEpisodes {
 public:
  struct Item {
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
    return {summary, unravel(summary.start, m_found.batchSize), {agents.begin(), agents.end()}};
  }

 private:
  const Snapshot& m_dataset;
  const FoundEpisodes& m_found;
  Layout m_places;
  Range m_held;
  EpisodePage m_page;
};

void printEpisodeTable(Console& console, const FoundEpisodes& found, PickedEpisodes& picked) {
  bool hasNames = false;
  bool hasMarks = false;
  const Job job = console.job("Listing");
  for (std::int64_t i = 0; i < picked.count(); ++i) {
    job.checkpoint();
    const EpisodeSummary episode = picked.at(i).summary;
    hasNames = hasNames || !episode.name.empty();
    hasMarks = hasMarks || episode.decision != Decision::None || !episode.note.empty();
  }
  const auto cellsOf = [&](const PickedEpisodes::Item& item) {
    const EpisodeSummary& episode = item.summary;
    std::vector<std::string> cells{std::to_string(episode.number), fmt::format("{}", fmt::join(item.start, ", ")),
                                   formatCount(episode.length), fmt::format("{:.6g}", episode.totalReturn),
                                   episode.describeEnding()};
    if (hasNames) cells.push_back(episode.name);
    for (std::size_t column = 0; column < found.columnNames.size(); ++column)
      cells.push_back(episode.describeCell(column));
    if (hasMarks) cells.insert(cells.end(), {std::string(decisionWord(episode.decision)), episode.note});
    return cells;
  };
  std::vector<std::string> titles{"EPISODE", "START", "LENGTH", "RETURN", "ENDING"};
  if (hasNames) titles.emplace_back("NAME");
  titles.insert(titles.end(), found.columnNames.begin(), found.columnNames.end());
  if (hasMarks) titles.insert(titles.end(), {"MARK", "NOTE"});
  TextTable table("rrrr" + std::string(titles.size() - 4, 'l'), titles);
  for (std::int64_t i = 0; i < picked.count(); ++i) {
    job.checkpoint();
    table.widenFor(cellsOf(picked.at(i)));
  }
  console.print(table.render());
  console.printEach(picked.count(), [&](std::int64_t i) { return table.line(cellsOf(picked.at(i))); });
}

class EpisodesCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    arguments.choice("by-id", m_query.joinsById, "Join the fragments of one trajectory id", "List each fragment");
    arguments.repeatable("--column", m_query.columns, "Add a column: 'peak = max(abs(action))', or the key of a text");
    arguments.optional("--where", m_filter, "Only episodes for which this is true: 'return > 0 and not dropped'");
    arguments.optional("--sort", m_sortBy, "Order them by this column, the lowest first and NaN last");
    arguments.flag("--descending", m_query.descending, "The highest first");
    arguments.optional("--pick", m_picked, "Only these episodes, by their place in the list: 3, -5: or [0,7]");
    arguments.optional("--mark", m_decision, "Mark the listed episodes: keep, drop or none");
    arguments.optional("--note", m_note, "Give the listed episodes this note");
    arguments.optionalPath("--export-marks", m_marksFile, "Write all marks and notes to this new JSON file");
    arguments.optionalPath("--import-marks", m_importedFile, "First take the marks and notes of such a file");
    arguments.optionalPath("--save", m_destination,
                           "Save the listed episodes: as a checkpoint that TorchRL loads, or as the suffix says");
    arguments.flag("--same-layout", m_saving.keepsLayout, "Save them in the source's layout, for its own library");
    arguments.flag("--with-dropped", m_saving.withDropped, "Also save those that are marked as dropped");
    arguments.optional("--capacity", m_capacity, "Give the checkpoint room for this many steps");
    arguments.optional("--dreamer", m_dreamer, "The version of Dreamer that wrote them, 2 or 3, where that is asked");
    declareAllowLoss(arguments, m_saving.allowsLoss);
    m_place.declare(arguments);
    arguments.optionalPath("--video", m_videoFile, "Write the one listed episode as a new .mp4, .webm or .gif");
    arguments.repeatable("--camera", m_cameras, "A key for the video; by default every camera, side by side");
    arguments.optional("--fps", m_framesPerSecond, "The video's frames a second; by default 30");
  }

  ExitStatus run(Console& console, Machines& machines) override {
    if (m_capacity) m_saving.capacity = parseInteger(*m_capacity, "--capacity");
    if (m_dreamer) m_saving.dreamerVersion = parseInteger(*m_dreamer, "--dreamer");
    m_target.readAsSteps();
    const Snapshot dataset = m_target.open(console, machines).dataset;
    m_query.filter = m_filter.value_or("");
    m_query.sortBy = m_sortBy.value_or(m_query.descending ? "episode" : "");
    EpisodesRequest request{m_query};
    bool hasUnmatchedMarks = false;
    if (m_importedFile) {
      request.earlier = dataset.ask(EpisodesRequest{{.joinsById = m_query.joinsById}}, console.job("Reading")).list;
      const ImportedMarks imported =
          readMarksInto(dataset, *request.earlier, *m_importedFile, console.job("Importing"));
      console.tell(imported.describe());
      hasUnmatchedMarks = !imported.unmatched.empty();
    }
    const FoundEpisodes found = dataset.ask(request, console.job("Reading"));
    for (const std::string& guess : found.guesses) console.tellGuess(guess);
    // Its rows are those of the buffer, whose guesses a tree of components does not have.
    for (const std::string& guess : describeGuesses(found.rows)) console.tellGuess(guess);
    PickedEpisodes picked(dataset, found, parseIndex(m_picked.value_or("")));
    if (m_decision || m_note) mark(console, dataset, found, picked);
    if (m_marksFile) writeMarks(dataset, found.list, *m_marksFile, false, console.job("Exporting"));
    if (m_videoFile) film(console, dataset, found, picked);
    Json summary = episodesSummaryJson(found);
    Caveats saved;
    if (m_destination) saved = save(console, dataset, found, picked, summary);
    saved.warnings.insert(saved.warnings.end(), found.warnings.begin(), found.warnings.end());
    const ExitStatus status = tellCaveats(console, saved);
    if (console.wantsJson()) {
      const Json& fields = m_destination ? addCaveats(summary, saved) : summary.add("warnings", found.warnings);
      console.printJson(fields, "episodes", picked.count(), [&](std::int64_t i) {
        const PickedEpisodes::Item item = picked.at(i);
        return episodeJson(found, item.summary, item.agentReturns);
      });
    } else if (console.wantsCsv()) {
      console.print(Sheet{episodeTitles(found)}.asCsv());
      console.printEach(picked.count(),
                        [&](std::int64_t i) { return csvLine(episodeCells(found, picked.at(i).summary)); });
    } else {
      printEpisodeTable(console, found, picked);
      console.print(fmt::format("\n{} of {} steps filled{}\n", formatCount(elementCount(found.batchSize)),
                                formatCount(found.capacity), dataset.rows.isEstimated ? " (estimated)" : ""));
      if (found.joinedFragments > 0 && m_query.joinsById)
        console.print(formatCount(found.joinedFragments) + " fragments are joined into these episodes\n");
      if (dataset.isTimeline()) console.print("Layout: " + printable(found.layout) + "\n");
      if (const auto* python = summary.get<std::string>("python"))
        console.print("\nIn Python:\n" + printableLines(*python));
    }
    return hasUnmatchedMarks ? ExitStatus::Findings : status;
  }

 private:
  void mark(Console& console, const Snapshot& dataset, const FoundEpisodes& found, const PickedEpisodes& picked) const {
    MarkEpisodesRequest request{.list = found.list, .places = picked.placesOf({0, picked.count()}), .note = m_note};
    if (m_decision) request.decision = decisionNamed(*m_decision);
    if (request.decision == Decision::None && m_decision != "none")
      throw Error(ErrorKind::Argument, "--mark takes keep, drop or none");
    (void)dataset.ask(request, console.job("Marking"));
  }

  void film(Console& console, const Snapshot& dataset, const FoundEpisodes& found, const PickedEpisodes& picked) const {
    if (picked.count() != 1)
      throw Error(ErrorKind::Argument,
                  "a video is of one episode, but " + formatCount(picked.count()) + " are listed; choose with --pick");
    VideoOptions video{.index = dataset.ask(EpisodeIndexRequest{found.list, picked.placesOf({0, 1})[0]}),
                       .file = *m_videoFile};
    for (const std::string& key : m_cameras) video.cameras.push_back(dataset.ask(FindKeyRequest{key}));
    if (m_cameras.empty()) video.cameras = dataset.ask(ReviewKeysRequest{}).cameras;
    if (m_framesPerSecond)
      video.framesPerSecond =
          static_cast<int>(std::clamp<std::int64_t>(parseInteger(*m_framesPerSecond, "--fps"), 0, 1 << 20));
    exportVideo(dataset, video, console.job("Encoding"));
  }

  Caveats save(Console& console, const Snapshot& dataset, const FoundEpisodes& found, const PickedEpisodes& picked,
               Json& summary) const {
    const SavedEpisodes saved =
        m_place.write(dataset, datasetDestination(*m_destination), console.job("Saving"),
                      [&](const std::string& path, const Job& job) {
                        return dataset.ask(
                            SaveEpisodesRequest{found.list, picked.placesOf({0, picked.count()}), path, m_saving}, job);
                      });
    if (!console.wantsJson() || saved.dropped > 0) console.tell(saved.describe());
    summary.add("saved",
                Json::Object{{"episodes", saved.episodes}, {"steps", saved.steps}, {"dropped", saved.dropped}});
    if (dataset.isRemote()) console.tell("saved to " + m_place.addressOf(dataset, *m_destination));
    summary.add("python",
                saved.python(m_place.isDownloadFrom(dataset) ? *m_destination
                                                             : destinationOn(*dataset.service(), *m_destination)));
    return saved.caveats;
  }

  Target m_target;
  EpisodeQuery m_query;
  std::optional<std::string> m_filter;
  std::optional<std::string> m_sortBy;
  std::optional<std::string> m_picked;
  std::optional<std::string> m_decision;
  std::optional<std::string> m_note;
  std::optional<std::string> m_marksFile;
  std::optional<std::string> m_importedFile;
  std::optional<std::string> m_destination;
  EpisodeSaving m_saving;
  std::optional<std::string> m_capacity;
  std::optional<std::string> m_dreamer;
  SavePlace m_place;
  std::optional<std::string> m_videoFile;
  std::vector<std::string> m_cameras;
  std::optional<std::string> m_framesPerSecond;
};

}  // namespace

const CommandInfo kEpisodesCommand{"episodes",
                                   "List, mark and save the episodes of a buffer or an offline dataset",
                                   "episodes buffer --pick -3: --save newest",
                                   makeCommand<EpisodesCommand>,
                                   true,
                                   true};

}  // namespace tdscope::cli
