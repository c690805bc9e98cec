// Random datasets through every writer. Each reads back equal, or is refused with no output.

#include <algorithm>
#include <map>
#include <numeric>

#include "core/actions/save_copy.h"
#include "core/dict/key_shapes.h"
#include "core/episodes/saving/save_episodes.h"
#include "core/formats/writer.h"
#include "core/open/locate.h"
#include "core/open/open.h"
#include "core/search/save_rows.h"
#include "tests/support/file_times.h"
#include "tests/support/step_fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {
namespace {

/// Every value of a step follows from its number, and no step has 0.
using StepNumbers = std::vector<std::int64_t>;

struct RandomEpisode {
  StepNumbers numbers;
  char ending = 'u';  ///< Terminated, 'r' for truncated, or unflagged.
};

std::string textOfStep(std::int64_t number) { return "étape " + std::to_string(number); }

Tensor leafOfSteps(const StepNumbers& numbers, DType dtype, const Shape& batchSize,
                   const std::function<double(std::int64_t)>& valueOf) {
  std::vector<double> values;
  for (const std::int64_t number : numbers) values.push_back(valueOf(number));
  return clone(castLazily(tensorOf(values, DType::Float64, batchSize), dtype));
}

double ownNumber(std::int64_t number) { return static_cast<double>(number); }
double narrowValue(std::int64_t number) { return static_cast<double>(number % 100); }

/// A TorchRL buffer on disk: a ring of one or several environments, with whatever else the dice add.
struct RandomBuffer {
  DatasetPtr dataset;
  StepNumbers inTimeOrder;
  std::vector<StepNumbers> episodes;  ///< Oldest first.
  bool hasText = false;
  bool hasJagged = false;
  bool isDamaged = false;

  RandomBuffer(Dice& dice, const std::string& path) {
    const std::int64_t width = dice.between(1, 3);
    const std::int64_t capacity = dice.between(3, 12);
    const std::int64_t written = dice.between(2, 2 * capacity);
    const std::int64_t filled = std::min(written, capacity);
    const Shape batchSize = width > 1 ? Shape{capacity, width} : Shape{capacity};
    StepNumbers stored(static_cast<std::size_t>(capacity * width), kUnfilled);
    std::map<std::int64_t, double> isDone;
    std::map<std::int64_t, double> ids;
    std::vector<std::optional<std::size_t>> open(static_cast<std::size_t>(width));
    std::vector<double> episodesEach(open.size());
    for (std::int64_t at = (written - filled) * width; at < written * width; ++at) {
      const std::int64_t number = stored[static_cast<std::size_t>(at % (capacity * width))] = at + 1;
      auto& episode = open[static_cast<std::size_t>(at % width)];
      if (!episode) {
        episode = episodes.size();
        episodes.emplace_back();
      }
      episodes[*episode].push_back(number);
      inTimeOrder.push_back(number);
      ids[number] = episodesEach[static_cast<std::size_t>(at % width)];  // so environments share ids
      const std::int64_t fate = dice.between(0, 7);
      isDone[number] = fate < 2 ? 1 : 0;
      if (fate >= 3) continue;
      episode.reset();
      ++episodesEach[static_cast<std::size_t>(at % width)];
    }
    TensorDict dict(DictTraits{batchSize});
    dict.set({"number"}, leafOfSteps(stored, DType::Int64, batchSize, ownNumber));
    dict.set({"narrow"}, leafOfSteps(stored, DType::BFloat16, batchSize, narrowValue));
    dict.set({"spare"}, leafOfSteps(stored, DType::Int32, batchSize, ownNumber));
    dict.set({"collector", "traj_ids"},
             leafOfSteps(stored, DType::Int64, batchSize, [&](auto each) { return ids[each]; }));
    dict.set({"next", "done"}, leafOfSteps(stored, DType::Bool, batchSize, [&](auto each) { return isDone[each]; }));
    dict.set({"next", "reward"}, leafOfSteps(stored, DType::Float32, batchSize, ownNumber));
    hasText = dice.between(0, 2) == 0;
    hasJagged = width == 1 && dice.between(0, 3) == 0;
    isDamaged = dice.between(0, 7) == 0;
    if (hasText) dict.set({"task"}, Value(textsOf(stored, width), DataRole::PerRow));
    if (hasJagged) dict.set({"tokens"}, tokensOf(stored));

    const bool isCheckpoint = dice.between(0, 1) == 0;
    const std::string storage = isCheckpoint ? path + "/storage" : path;
    (void)save(dict, storage, {.filledRows = filled, .oldestRow = written < capacity ? 0 : written % capacity});
    if (isCheckpoint)
      writeFile(path + "/writer/metadata.json",
                Json().add("cursor", written % capacity).add("write_count", written).dump());
    if (isDamaged) writeFile(storage + "/spare.memmap", "x");
    backdate(path);
    dataset = openDataset(path, {}, {.timeAxis = 0});
  }

  static constexpr std::int64_t kUnfilled = 777;

  static Json textsOf(const StepNumbers& stored, std::int64_t width) {
    Json::Array rows;
    for (auto first = stored.begin(); first != stored.end(); first += width) {
      Json::Array row;
      for (const std::int64_t number : std::span(first, first + width)) row.emplace_back(textOfStep(number));
      rows.push_back(width > 1 ? Json(row) : row[0]);
    }
    return rows;
  }

  static Jagged tokensOf(const StepNumbers& numbers) {
    std::vector<std::int64_t> values;
    std::vector<std::int64_t> lengths;
    for (const std::int64_t number : numbers) {
      lengths.push_back(number % 3);
      values.insert(values.end(), static_cast<std::size_t>(number % 3), number);
    }
    return {tensorOf(values, DType::Int64), 1, lengths};
  }

  /// Worked out from the table of formats in the manual.
  [[nodiscard]] bool isRefusedAs(const std::string& suffix, bool isCheckpoint) const {
    const bool holdsJagged = suffix == ".tdz" || suffix == ".h5" || (suffix.empty() && !isCheckpoint);
    return isDamaged || (hasJagged && !holdsJagged) || (hasText && suffix == ".safetensors");
  }
};

void collectTexts(const Json& json, std::vector<std::string>& texts) {
  if (const auto* text = json.as<std::string>()) return texts.push_back(*text);
  for (const Json& item : *json.as<Json::Array>()) collectTexts(item, texts);
}

DatasetPtr openWritten(const std::string& path) {
  return openDataset(locateDatasets(path, {}).paths.at(0), {}, {.groupDottedNames = path.ends_with(".safetensors")});
}

/// Empty if the output has just these steps in this order, of time or as stored, each with all of its values.
std::string flawIn(const std::string& path, const RandomBuffer& source, const StepNumbers& numbers,
                   bool isInTimeOrder = true) {
  const DatasetPtr output = openWritten(path);
  const Node root = groupDottedNames(*resolve(*output, {.rows = RowChoice{true, isInTimeOrder}}).as<TensorDict>(), '/');
  const Shape count{std::ssize(numbers)};
  for (const auto& [key, valueOf] : {std::pair(Key{"number"}, &ownNumber),
                                     {Key{"spare"}, &ownNumber},
                                     {Key{"next", "reward"}, &ownNumber},
                                     {Key{"narrow"}, &narrowValue}}) {
    if (realsOf(*root.at(key).values()) != realsOf(leafOfSteps(numbers, DType::Float64, count, valueOf)))
      return formatKey(key);
  }
  std::vector<std::string> texts;
  if (source.hasText) collectTexts(*root.at({"task"}).as<Value>()->json, texts);
  if (source.hasText && !std::ranges::equal(texts, numbers, {}, {}, textOfStep)) return "task";
  if (!source.hasJagged) return {};
  const Jagged& tokens = *root.at({"tokens"}).as<Jagged>();
  const Jagged wanted = RandomBuffer::tokensOf(numbers);
  return tokens.sizes() == wanted.sizes() && realsOf(tokens.values()) == realsOf(wanted.values()) ? "" : "tokens";
}

/// The values at `key` in each episode, oldest first.
std::vector<StepNumbers> numbersByEpisode(const Dataset& dataset, const std::string& key) {
  const EpisodeTable table(dataset, {}, nullptr, false, {});
  const Steps& steps = table.all().steps;
  const std::vector<double> all = realsOf(*steps.root().at(parseKey(key)).values());
  std::vector<StepNumbers> found(table.all().episodes.size());
  for (std::size_t place = 0; place < found.size(); ++place) {
    for (const std::int64_t position : positionsOf(table.all().episodes[place], steps))
      found[place].push_back(static_cast<std::int64_t>(all[static_cast<std::size_t>(position)]));
  }
  return found;
}

/// At least one, in any order, and some maybe twice.
std::vector<std::size_t> randomPlaces(Dice& dice, std::size_t count) {
  std::vector<std::size_t> places(static_cast<std::size_t>(dice.between(1, 5)));
  for (std::size_t& place : places)
    place = static_cast<std::size_t>(dice.between(0, static_cast<std::int64_t>(count) - 1));
  return places;
}

std::vector<std::string> suffixesOfTrees() {
  std::vector<std::string> suffixes;
  for (const Writer* writer : writers()) {
    if (!writer->format.holdsOneLeaf) suffixes.emplace_back(writer->format.suffixes[0]);
  }
  return suffixes;
}

/// The episodes as another library stores them, with no next observations. Only the last of flat arrays is unflagged.
TensorDict storedInLayout(const QString& layout, const std::vector<RandomEpisode>& episodes) {
  const auto arraysOf = [](std::span<const RandomEpisode> some,
                           std::initializer_list<std::pair<const char*, const char*>> names) {
    StepNumbers numbers;
    std::map<std::int64_t, char> events;
    for (const RandomEpisode& episode : some) {
      numbers.insert(numbers.end(), episode.numbers.begin(), episode.numbers.end());
      events[episode.numbers.back()] = episode.ending;
    }
    TensorDict dict;
    for (const auto& [name, endings] : names) {
      const auto isFlagged = [&, own = std::string_view(endings)](auto each) {
        return own.find(events[each]) != own.npos ? 1.0 : 0.0;
      };
      const Shape count{std::ssize(numbers)};
      dict.set({name}, *endings == '\0' ? leafOfSteps(numbers, DType::Float32, count, ownNumber)
                                        : leafOfSteps(numbers, DType::Bool, count, isFlagged));
    }
    return dict;
  };
  if (layout == "D4RL")
    return arraysOf(episodes,
                    {{"observations", ""}, {"actions", ""}, {"rewards", ""}, {"terminals", "t"}, {"timeouts", "r"}});
  if (layout == "d3rlpy")
    return arraysOf(
        episodes,
        {{"observations", ""}, {"actions", ""}, {"rewards", ""}, {"terminals", "t"}, {"episode_terminals", "tr"}});
  if (layout == "plain arrays")
    return arraysOf(episodes, {{"obs", ""}, {"actions", ""}, {"rewards", ""}, {"terminated", "t"}, {"truncated", "r"}});
  if (layout == "Tianshou") {
    const TensorDict steps = arraysOf(
        episodes, {{"obs", ""}, {"act", ""}, {"rew", ""}, {"terminated", "t"}, {"truncated", "r"}, {"done", "tr"}});
    return groupOf({{"_meta", steps}, {"_size", Value(steps.tensor({"rew"}).size(0))}});
  }
  TensorDict groups;
  for (std::size_t i = 0; i < episodes.size(); ++i) {
    const auto one = std::span(episodes).subspan(i, 1);
    if (layout == "robomimic") {
      groups.set({"data", "demo_" + std::to_string(i)},
                 arraysOf(one, {{"obs", ""}, {"actions", ""}, {"rewards", ""}, {"dones", "t"}}));
    } else {
      groups.set(
          {"episode_" + std::to_string(i)},
          arraysOf(
              one,
              {{"observations", ""}, {"actions", ""}, {"rewards", ""}, {"terminations", "t"}, {"truncations", "r"}}));
    }
  }
  return groups;
}

}  // namespace

class RandomWritesTest : public QObject {
  Q_OBJECT

  /// Whether it wrote. A refusal must be the expected one, and leave nothing.
  static bool writes(const Sandbox& box, bool isRefused, const std::function<void()>& write) {
    const std::vector<std::string> before = listFolder(box.path());
    const std::string error = errorOf(write);
    const bool isAsExpected =
        isRefused ? error.find("would lose") != std::string::npos && listFolder(box.path()) == before : error.empty();
    return QTest::qVerify(isAsExpected, "is written or refused as expected", error.c_str(), __FILE__, __LINE__) &&
           !isRefused;
  }

 private slots:
  void aBufferReadsBackEqualOrIsRefused_data() {
    QTest::addColumn<int>("seed");
    for (int seed = 0; seed < 40; ++seed) QTest::addRow("%d", seed) << seed;
  }
  void aBufferReadsBackEqualOrIsRefused() {
    QFETCH(int, seed);
    Dice dice(static_cast<std::uint64_t>(seed));
    const Sandbox box("/dev/shm");
    const RandomBuffer source(dice, box / "source");
    const Dataset& dataset = *source.dataset;
    QCOMPARE(numbersByEpisode(dataset, "number"), source.episodes);
    const EpisodeTable table(dataset, {}, nullptr, false, {});
    for (const std::string& suffix : suffixesOfTrees()) {
      const std::string copy = box / ("copy" + suffix);
      if (writes(box, source.isRefusedAs(suffix, dataset.writer != nullptr), [&] {
            (void)runCopy(dataset, {{}, copy});
          }))
        COMPARE_TEXT(suffix + flawIn(copy, source, source.inTimeOrder), suffix);

      const std::vector<std::size_t> places = randomPlaces(dice, source.episodes.size());
      std::vector<StepNumbers> wanted;
      StepNumbers inTurn;
      for (const std::size_t place : places)
        std::ranges::copy(wanted.emplace_back(source.episodes[place]), std::back_inserter(inTurn));
      const std::string kept = box / ("kept" + suffix);
      if (writes(box, source.isRefusedAs(suffix, true),
                 [&] { (void)saveEpisodes(table.all(), places, kept, {}, {}); })) {
        COMPARE_TEXT(suffix + flawIn(kept, source, inTurn), suffix);
        QCOMPARE(numbersByEpisode(*openWritten(kept), "number"), wanted);
      }

      const std::string rows = box / ("rows" + suffix);
      const FoundRows found = findRows(dataset, {"number % 3 != 0", kMostFoundRows}, {});
      StepNumbers asStored;
      for (const double number : realsOf(resolveValues(dataset, {{"number"}}))) {
        if (static_cast<std::int64_t>(number) % 3 != 0) asStored.push_back(static_cast<std::int64_t>(number));
      }
      if (writes(box, source.isRefusedAs(suffix, false), [&] { (void)saveFoundRows(dataset, {found, rows}); }))
        COMPARE_TEXT(suffix + flawIn(rows, source, asStored, false), suffix);
    }
  }

  void episodesOfOtherLayoutsKeepTheirBoundariesAndTransitions_data() {
    QTest::addColumn<QString>("layout");
    QTest::addColumn<int>("seed");
    for (const char* layout : {"D4RL", "d3rlpy", "plain arrays", "Tianshou", "robomimic", "Minari"}) {
      for (int seed = 0; seed < 12; ++seed) QTest::addRow("%s %d", layout, seed) << layout << seed;
    }
  }
  void episodesOfOtherLayoutsKeepTheirBoundariesAndTransitions() {
    QFETCH(QString, layout);
    QFETCH(int, seed);
    Dice dice(static_cast<std::uint64_t>(seed));
    std::vector<RandomEpisode> episodes(static_cast<std::size_t>(dice.between(2, 4)));
    for (std::int64_t first = 1; RandomEpisode & episode : episodes) {
      episode.numbers.resize(static_cast<std::size_t>(dice.between(2, 5)));
      std::iota(episode.numbers.begin(), episode.numbers.end(), first);
      first += std::ssize(episode.numbers);
      episode.ending = "tru"[dice.between(0, &episode == &episodes.back() ? 2 : 1)];
    }
    const DatasetPtr source = inMemory(storedInLayout(layout, episodes));
    const EpisodeTable table(*source, {}, nullptr, false, {});
    COMPARE_TEXT(table.all().dataset.layout.name, layout);
    const std::vector<std::size_t> places = randomPlaces(dice, episodes.size());
    std::vector<StepNumbers> whole;
    std::vector<StepNumbers> now;
    std::vector<StepNumbers> next;
    for (const std::size_t place : places) {
      const auto& [numbers, ending] = episodes[place];
      whole.push_back(numbers);
      now.emplace_back(numbers.begin(), numbers.end() - (ending == 't' ? 0 : 1));
      next.emplace_back(numbers.begin() + 1, numbers.end());
      if (ending == 't') next.back().push_back(numbers.back());
    }

    const Sandbox box("/dev/shm");
    const std::string own = box / ("own" + suffixOfOwnLayout(table.all().dataset).value());
    (void)saveEpisodes(table.all(), places, own, {.keepsLayout = true}, {});
    QCOMPARE(numbersByEpisode(*openWritten(own), layout == "Tianshou" ? "act" : "actions"), whole);
    (void)saveEpisodes(table.all(), places, box / "buffer", {}, {});
    const DatasetPtr buffer = openDataset(box / "buffer");
    for (const char* key : {"observation", "action", "next/reward"}) QCOMPARE(numbersByEpisode(*buffer, key), now);
    QCOMPARE(numbersByEpisode(*buffer, "next/observation"), next);
    const std::vector<StepNumbers> terminated = numbersByEpisode(*buffer, "next/terminated");
    for (std::size_t i = 0; i < places.size(); ++i)
      QCOMPARE(terminated[i].back() != 0, episodes[places[i]].ending == 't');
  }
};

TDSCOPE_TEST(RandomWritesTest);

}  // namespace tdscope::test

#include "random_writes_test.moc"
