#include "core/episodes/table/episode_requests.h"

#include <cmath>

#include "core/dict/walk.h"
#include "core/episodes/layouts/as_steps.h"
#include "core/episodes/marks/exported_marks.h"
#include "core/episodes/saving/save_episodes.h"
#include "core/views/pictures/encoded_pictures.h"
#include "core/vocabulary/results/pixel_layout.h"

namespace tdscope {
namespace {

std::vector<std::size_t> placesAtRows(const EpisodeTable& table, const std::vector<std::int64_t>& rows) {
  std::vector<std::size_t> places;
  places.reserve(rows.size());
  for (const std::int64_t row : rows) places.push_back(table.placeAt(row));
  return places;
}

bool isCameraLeaf(const Node& node, std::size_t batchRank) {
  const auto* tensor = node.as<Tensor>();
  if (tensor != nullptr &&
      looksLikePictures(tensor->shape(), tensor->dtype(), tensor->rank() - std::min(batchRank, tensor->rank())))
    return true;
  return node.values() != nullptr && node.values()->dtype() == DType::UInt8 && holdsEncodedPictures(node);
}

bool soundsLikeInstruction(const std::string& name) {
  return std::ranges::any_of(std::array{"instruction", "task", "lang", "prompt"},
                             [&](const char* word) { return name.find(word) != std::string::npos; });
}

}  // namespace

FoundEpisodes listEpisodes(const Dataset& dataset, const EpisodesRequest& request, const Job& job) {
  const EpisodeTable* earlier = request.earlier ? &request.earlier->held<EpisodeTable>() : nullptr;
  const auto table = std::make_shared<const EpisodeTable>(dataset, request.query, earlier, request.isOlder, job);
  const EpisodeSet& all = table->all();
  const StepLayout& layout = all.dataset.layout;
  const Shape& batchSize = all.dataset.dict().batchSize();
  const bool isAsAsked = layout.isTimeline() == dataset.layout.isTimeline();
  const std::string& warning = table->review().warning();
  return {.list = Handle(table),
          .count = table->rowCount(),
          .batchSize = all.steps.batchSize(),
          .timeAxis = all.steps.timeAxis(),
          .joinedFragments = all.joinedFragments,
          .capacity = elementCount(batchSize),
          .rows = all.dataset.rows,
          .layout = stepLayoutName(all.dataset),
          .fitsTree = isAsAsked || (batchSize == dataset.dict().batchSize() && all.dataset.rows == dataset.rows &&
                                    layout.madeId.empty()),
          .ownSuffix = suffixOfOwnLayout(all.dataset),
          .isOfDreamer = isOfDreamer(all.dataset),
          .guesses = layout.guess.empty() ? std::vector<std::string>() : std::vector{layout.guess},
          .columnNames = table->columnNames(),
          .counts = table->counts(),
          .warnings = warning.empty() ? std::vector<std::string>() : std::vector{warning}};
}

EpisodePage pageOfEpisodes(const EpisodePageRequest& request) {
  const auto& table = request.list.held<EpisodeTable>();
  const EpisodeSet& all = table.all();
  const auto marks = table.review().marks();
  EpisodePage page;
  page.episodes.reserve(request.places.size());
  for (const std::size_t place : placesAtRows(table, request.places)) {
    const Episode episode = all.episodes[place];
    const std::int64_t start = ravel(all.steps.numberedIndex(episode.first()), all.steps.batchSize()).value();
    EpisodeSummary& summary = page.episodes.emplace_back(
        EpisodeSummary{start, episode.length, episode.totalReturn, episode.ending, episode.mayLackStart,
                       all.firstNumber + static_cast<std::int64_t>(place), groupNameOf(all, episode)});
    if (const auto mark = marks->find(place); mark != marks->end()) {
      summary.decision = mark->second.decision;
      summary.note = mark->second.note;
    }
    for (const auto& column : table.columns()) summary.cells.push_back(column->cell(place));
    page.agentReturns.insert(page.agentReturns.end(), episode.agentReturns.begin(), episode.agentReturns.end());
  }
  return page;
}

std::optional<std::int64_t> placeOfEpisode(const EpisodePlaceRequest& request) {
  const auto& table = request.list.held<EpisodeTable>();
  return request.number < 0 ? std::nullopt : table.rowOf(request.number - table.all().firstNumber);
}

std::string indexOfEpisode(const EpisodeIndexRequest& request) {
  const auto& table = request.list.held<EpisodeTable>();
  return indexOf(table.all().episodes[table.placeAt(request.place)], table.all().steps);
}

std::vector<std::int64_t> startsOfEpisodes(const EpisodeStartsRequest& request) {
  const EpisodeSet& all = request.list.held<EpisodeTable>().all();
  const std::int64_t stride = all.steps.stride();
  std::vector<std::int64_t> rows;
  if (all.steps.timeAxis() != 0 || (stride > 1 && !request.environment)) return rows;
  for (std::size_t place = 0; place < all.episodes.size(); ++place) {
    const std::int64_t first = all.episodes[place].first();
    if (stride == 1 || first % stride == request.environment) rows.push_back(all.steps.numberedIndex(first)[0]);
    if (std::ssize(rows) > kMostEpisodeStarts) return {};
  }
  return rows;
}

std::vector<ReturnSpan> curveOfReturns(const ReturnCurveRequest& request, const Job& job) {
  const EpisodeSet& all = request.list.held<EpisodeTable>().all();
  const auto isWhole = [](const Episode& episode) {
    return episode.ending != Ending::Unfinished && !episode.mayLackStart;
  };
  bool hasWhole = false;
  for (std::size_t place = 0; place < all.episodes.size() && !hasWhole; ++place)
    hasWhole = isWhole(all.episodes[place]);
  const Range numbers =
      request.numbers.clippedTo(Range{0, static_cast<std::int64_t>(all.episodes.size())}.shifted(all.firstNumber));
  const std::int64_t each = std::max<std::int64_t>(ceilDiv(numbers.size(), kMostReturnSpans), 1);
  std::vector<ReturnSpan> spans;
  for (std::int64_t first = numbers.begin; first < numbers.end; first += each) {
    job.checkpoint();
    const std::int64_t end = std::min(first + each, numbers.end);
    ReturnSpan span{static_cast<double>(first + end - 1) / 2, std::nan(""), std::nan(""), std::nan("")};
    double counted = 0;
    for (std::int64_t number = first; number < end; ++number) {
      const Episode episode = all.episodes[static_cast<std::size_t>(number - all.firstNumber)];
      const double value = episode.totalReturn;
      if (!std::isfinite(value) || (hasWhole && !isWhole(episode))) continue;
      span.mean = ++counted == 1 ? value : span.mean + (value - span.mean) / counted;
      span.low = std::fmin(span.low, value);
      span.high = std::fmax(span.high, value);
    }
    spans.push_back(span);
  }
  return spans;
}

EpisodeCounts markEpisodes(const MarkEpisodesRequest& request, const Job& job) {
  const auto& table = request.list.held<EpisodeTable>();
  table.review().mark(placesAtRows(table, request.places), request.decision, request.note, job);
  return table.counts();
}

Json exportMarks(const ExportMarksRequest& request, const Job& job) {
  return exportedMarks(request.list.held<EpisodeTable>(), job);
}

ImportedMarks importMarks(const ImportMarksRequest& request, const Job& job) {
  return importExportedMarks(request.list.held<EpisodeTable>(), request.exported, job);
}

SavedEpisodes saveListedEpisodes(const SaveEpisodesRequest& request, const Job& job) {
  const auto& table = request.list.held<EpisodeTable>();
  auto places = placesAtRows(table, request.places ? *request.places : placesIn({0, table.rowCount()}));
  const auto marks = table.review().marks();
  const std::size_t dropped = std::erase_if(places, [&](std::size_t place) {
    const auto mark = marks->find(place);
    return !request.how.withDropped && mark != marks->end() && mark->second.decision == Decision::Drop;
  });
  if (places.empty() && dropped > 0)
    throw Error(ErrorKind::Argument, "there is nothing to save, since each of those episodes is marked as dropped");
  SavedEpisodes saved = saveEpisodes(table.all(), places, request.destination, request.how, job);
  saved.dropped = static_cast<std::int64_t>(dropped);
  return saved;
}

ReviewKeys findReviewKeys(const Dataset& dataset, const ReviewKeysRequest& /*request*/) {
  constexpr std::size_t kMostCameras = 4;
  const Steps steps(dataset);
  const auto firstLeafAt = [&](const Key& key) {
    const std::vector<Leaf> leaves = key.empty() ? std::vector<Leaf>() : leavesOf(dataset.root.at(key), key);
    return leaves.empty() ? Key() : leaves[0].key;
  };
  const std::vector<Key> rewards = steps.rewardKeys();
  ReviewKeys keys{.action = firstLeafAt(steps.actionKey()), .reward = rewards.empty() ? Key() : rewards[0]};
  forEachNode(dataset.root, {}, [&](const Key& key, const Node& node) {
    if (key.empty() || key[0].starts_with("next") || key[0] == "obs_next" || !followsRows(dataset, key)) return;
    if (keys.cameras.size() < kMostCameras && isCameraLeaf(node, steps.batchSize().size())) keys.cameras.push_back(key);
    const bool isBetter =
        keys.text.empty() || (soundsLikeInstruction(key.back()) && !soundsLikeInstruction(keys.text.back()));
    if (node.as<Value>() != nullptr && isBetter) keys.text = key;
  });
  return keys;
}

}  // namespace tdscope
