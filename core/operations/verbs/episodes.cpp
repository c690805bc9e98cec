#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/text.h"
#include "core/operations/episode_pages.h"
#include "core/operations/episode_saving.h"
#include "core/operations/questions.h"
#include "core/operations/text_table.h"
#include "core/operations/video.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope {

namespace {

void printEpisodeTable(const FoundEpisodes& found, EpisodePages& picked, Answer::Print print) {
  bool hasNames = false;
  bool hasMarks = false;
  for (std::size_t i = 0; i < picked.count(); ++i) {
    const EpisodeSummary& episode = picked.at(i);
    hasNames = hasNames || !episode.name.empty();
    hasMarks = hasMarks || episode.decision != Decision::None || !episode.note.empty();
  }
  const auto cellsOf = [&](const EpisodeSummary& episode) {
    std::vector<std::string> cells{
        std::to_string(episode.number), fmt::format("{}", fmt::join(unravel(episode.start, found.batchSize), ", ")),
        formatCount(episode.length), fmt::format("{:.6g}", episode.totalReturn), episode.describeEnding()};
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
  for (std::size_t i = 0; i < picked.count(); ++i) {
    table.widenFor(cellsOf(picked.at(i)));
  }
  print(table.render());
  for (std::size_t i = 0; i < picked.count(); ++i) print(table.line(cellsOf(picked.at(i))));
}

/// A list has one dimension, so its commas can only part items: "1-3,7".
Index parsePicked(std::string_view text) {
  text = trim(text);
  const bool isBareList = text.find(',') != std::string_view::npos && !text.starts_with('[');
  return parseIndex(isBareList ? fmt::format("[{}]", text) : std::string(text));
}

class EpisodesOperation final : public Operation {
 public:
  explicit EpisodesOperation(EpisodeQuery query = {}) : m_query(std::move(query)) {}

  void declare(Options& options) override {
    declareById(options, m_query.joinsById);
    options.add("column", m_query.columns, "Add a column: 'peak = max(abs(action))', or the key of a text")
        .inPython("columns");
    options.add("where", m_query.filter, "Only episodes for which this is true: 'return > 0 and not dropped'");
    options.add("sort", m_query.sortBy,
                "Order them by this column, the lowest first and NaN last; -NAME has the highest first");
    options.add("descending", m_query.descending, "The highest first");
    // Python has a method for each of the rest.
    options.add("pick", m_picked, "Only these episodes, by their place in the list: 3, -5:, 1-3 or 0,7").notInPython();
    options.add("mark", m_decision, "Mark the listed episodes: keep, drop or none").notInPython();
    options.add("note", m_note, "Give the listed episodes this note").notInPython();
    options.add("export-marks", m_marksFile, "Write all marks and notes to this new JSON file").path().notInPython();
    options.add("import-marks", m_importedFile, "First take the marks and notes of such a file").path().notInPython();
    options
        .add("save", m_destination,
             "Save the listed episodes: as a checkpoint that TorchRL loads, or as the suffix says")
        .notInPython();
    for (Option* option : declareEpisodeSaving(options, m_saving)) option->notInPython();
    declareDownload(options, m_downloads).notInPython();
    options.add("video", m_video.file, "Write the one listed episode as a new .mp4, .webm or .gif")
        .path()
        .notInPython();
    options.add("camera", m_cameras, "A key for the video; by default every camera, side by side").notInPython();
    options.add("fps", m_video.framesPerSecond, "The video's frames a second").notInPython();
  }

  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    const Snapshot& dataset = target.dataset();
    EpisodesRequest request{m_query};
    if (m_query.descending && m_query.sortBy.empty()) request.query.sortBy = "episode";
    bool hasUnmatchedMarks = false;
    if (m_importedFile) {
      request.earlier = dataset.ask(EpisodesRequest{{.joinsById = m_query.joinsById}}, frontEnd.job("Reading")).list;
      hasUnmatchedMarks = !importMarksFrom(*m_importedFile, dataset, *request.earlier, frontEnd).unmatched.empty();
    }
    const FoundEpisodes found = dataset.ask(request, job);
    frontEnd.tellAll(FrontEnd::Message::Guess, found.guesses);
    // Its rows are those of the buffer, whose guesses a tree of components does not have.
    frontEnd.tellAll(FrontEnd::Message::Guess, describeGuesses(found.rows));
    EpisodePages picked(dataset, found, parsePicked(m_picked), job);
    if (m_decision || m_note)
      mark(dataset, {.list = found.list, .places = picked.places(), .note = m_note}, frontEnd.job("Marking"));
    if (m_marksFile) writeMarks(dataset, found.list, *m_marksFile, false, frontEnd.job("Exporting"));
    if (!m_video.file.empty()) film(dataset, found, picked, frontEnd.job("Encoding"));
    EpisodesSaved saved;
    if (m_destination)
      saved = saveEpisodesAt({dataset, *m_destination, m_downloads}, dataset,
                             {found.list, picked.places(), {}, m_saving}, frontEnd);
    saved.caveats.warnings.insert(saved.caveats.warnings.end(), found.warnings.begin(), found.warnings.end());
    const ExitStatus status = tellCaveats(frontEnd, saved.caveats);
    const auto text = [&](Answer::Print print) {
      printEpisodeTable(found, picked, print);
      print(footerOf(dataset, found, saved.python));
    };
    frontEnd.present({[&] { return fieldsOf(found, saved); }, picked.table(), text});
    return hasUnmatchedMarks ? ExitStatus::Findings : status;
  }

 private:
  void mark(const Snapshot& dataset, MarkEpisodesRequest request, const Job& job) const {
    if (m_decision) request.decision = decisionNamed(lowerCased(*m_decision));
    if (m_decision && request.decision == Decision::None && lowerCased(*m_decision) != "none")
      throw Error(ErrorKind::Argument, "--mark takes keep, drop or none");
    (void)dataset.ask(request, job);
  }

  void film(const Snapshot& dataset, const FoundEpisodes& found, const EpisodePages& picked, const Job& job) {
    if (const auto count = static_cast<std::int64_t>(picked.count()); count != 1)
      throw Error(ErrorKind::Argument,
                  "a video is of one episode, but " + formatCount(count) + " are listed; choose with --pick");
    m_video.index = dataset.ask(EpisodeIndexRequest{found.list, picked.places()[0]});
    for (const std::string& key : m_cameras) m_video.cameras.push_back(dataset.ask(FindKeyRequest{key}));
    if (m_cameras.empty()) m_video.cameras = dataset.ask(ReviewKeysRequest{}).cameras;
    exportVideo(dataset, m_video, job);
  }

  [[nodiscard]] Json fieldsOf(const FoundEpisodes& found, const EpisodesSaved& saved) const {
    Json::Object fields{{"length", elementCount(found.batchSize)},
                        {"capacity", found.capacity},
                        {"length_estimated", found.rows.isEstimated},
                        {"order_estimated", found.rows.order != RingOrder::Known},
                        {"layout", found.layout}};
    fields.insert(fields.end(), saved.fields.begin(), saved.fields.end());
    return m_destination ? withCaveats(fields, saved.caveats) : Json(fields).add("warnings", found.warnings);
  }

  [[nodiscard]] std::string footerOf(const Snapshot& dataset, const FoundEpisodes& found,
                                     const std::string& python) const {
    std::string text = fmt::format("\n{} of {} steps filled{}\n", formatCount(elementCount(found.batchSize)),
                                   formatCount(found.capacity), dataset.rows.isEstimated ? " (estimated)" : "");
    if (found.joinedFragments > 0 && m_query.joinsById)
      text += formatCount(found.joinedFragments) + " fragments are joined into these episodes\n";
    if (dataset.isTimeline()) text += "Layout: " + printable(found.layout) + "\n";
    return m_destination ? text + "\nIn Python:\n" + printableLines(python) : text;
  }

  EpisodeQuery m_query;
  std::string m_picked;
  std::optional<std::string> m_decision;
  std::optional<std::string> m_note;
  std::optional<std::string> m_marksFile;
  std::optional<std::string> m_importedFile;
  std::optional<std::string> m_destination;
  EpisodeSaving m_saving;
  bool m_downloads = false;
  VideoOptions m_video;
  std::vector<std::string> m_cameras;
};

}  // namespace

extern const OperationInfo kEpisodesOperation{
    .name = "episodes",
    .summary = "List, mark and save the episodes of a buffer or an offline dataset",
    .example = "episodes buffer --pick -3: --save newest",
    .make = makeOperation<EpisodesOperation>,
    .opensAsSteps = true,
    .hasTable = true,
    .scans = true};

Reproduction reproduce(const Snapshot& dataset, const EpisodeQuery& query) {
  return reproduce(kEpisodesOperation, EpisodesOperation(query), {{dataset}});
}

}  // namespace tdscope
