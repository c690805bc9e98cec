#include "core/inspect/episode_columns.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <map>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/shared_scan.h"
#include "core/base/text.h"
#include "core/dict/typed_key.h"
#include "core/expression/computed.h"
#include "core/expression/expression.h"
#include "core/tensor/derived.h"
#include "core/tensor/region_reader.h"

namespace tdscope {
namespace {

enum class StepsTaken : std::uint8_t { All, First, Last };

struct OverEpisode {
  std::string_view name;
  Reduction reduction;
  StepsTaken taken = StepsTaken::All;
  bool namesColumn = true;  ///< Its name goes before the key's in that of the column.
};

constexpr OverEpisode kLargestStep{"", Reduction::Max, StepsTaken::All, false};
constexpr std::array kOverEpisode{OverEpisode{"sum", Reduction::Sum},
                                  OverEpisode{"mean", Reduction::Mean},
                                  OverEpisode{"min", Reduction::Min},
                                  OverEpisode{"max", Reduction::Max},
                                  OverEpisode{"any", Reduction::Any, StepsTaken::All, false},
                                  OverEpisode{"all", Reduction::All},
                                  OverEpisode{"first", Reduction::Max, StepsTaken::First},
                                  OverEpisode{"last", Reduction::Max, StepsTaken::Last}};

bool isNameLetter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

struct ColumnDefinition {
  std::string name;
  OverEpisode over = kLargestStep;
  std::string expression;  ///< What was taken off its front is blank, so that an error names the right place.

  explicit ColumnDefinition(std::string text) : expression(std::move(text)) {
    const std::size_t equals = expression.find('=');
    const std::string_view before = trim(std::string_view(expression).substr(0, equals));
    if (equals != std::string::npos && expression[equals + 1] != '=' && std::ranges::all_of(before, isNameLetter)) {
      name = before;
      std::fill_n(expression.begin(), equals + 1, ' ');
    }
    takeOutermostCall();
    if (name.empty()) name = (over.namesColumn ? std::string(over.name) + "_" : "") + lastKeyName();
  }

 private:
  void takeOutermostCall() {
    const std::size_t open = expression.find('(');
    if (open == std::string::npos) return;
    const auto* call =
        std::ranges::find(kOverEpisode, trim(std::string_view(expression).substr(0, open)), &OverEpisode::name);
    std::size_t close = open;
    for (int depth = 1; depth > 0 && ++close < expression.size();)
      depth += expression[close] == '(' ? 1 : (expression[close] == ')' ? -1 : 0);
    if (call == kOverEpisode.end() || close != expression.find_last_not_of(' ')) return;
    over = *call;
    expression.resize(close);
    std::fill_n(expression.begin(), open + 1, ' ');
  }

  /// The last word that is no number: "action" of "abs(action[..., 0])".
  [[nodiscard]] std::string lastKeyName() const {
    std::string word = "value";
    for (auto at = expression.begin(); at != expression.end();) {
      const auto start = std::find_if(at, expression.end(), isNameLetter);
      at = std::find_if_not(start, expression.end(), isNameLetter);
      if (start != at && std::isdigit(static_cast<unsigned char>(*start)) == 0) word.assign(start, at);
    }
    return word;
  }
};

double combinedOverSteps(Reduction reduction, double soFar, double value) {
  if (reduction == Reduction::Sum || reduction == Reduction::Mean) return soFar + value;
  if (std::isnan(value)) return value;  // std::min and std::max keep a NaN that comes first
  return reduction == Reduction::Min || reduction == Reduction::All ? std::min(soFar, value) : std::max(soFar, value);
}

/// One pass over the steps of some episodes, which may run side by side.
void foldEpisodes(RegionReader reader, const Steps& steps, const EpisodeList& episodes, Range places, OverEpisode over,
                  std::vector<double>& numbers, const Job& job) {
  constexpr std::int64_t kStepsAtOnce = 8192;
  struct Run {
    std::size_t place;
    std::int64_t next;
    std::int64_t last;
  };
  std::vector<Run> runs;
  const std::int64_t stride = steps.stride();
  const bool isLowest = over.reduction == Reduction::Min || over.reduction == Reduction::All;
  const bool adds = over.reduction == Reduction::Sum || over.reduction == Reduction::Mean;
  const auto begin = [&](std::size_t place, const Episode& episode) {
    numbers[place] = adds ? 0 : (isLowest ? 1 : -1) * std::numeric_limits<double>::infinity();
    const std::int64_t only = over.taken == StepsTaken::First ? episode.first() : episode.last(stride);
    if (over.taken != StepsTaken::All) return runs.push_back({place, only, only});
    for (const auto& [first, length] : episode.pieces) runs.push_back({place, first, first + (length - 1) * stride});
  };
  auto place = static_cast<std::size_t>(places.begin);
  const auto end = static_cast<std::size_t>(places.end);
  while (place < end || !runs.empty()) {
    job.checkpoint();
    std::int64_t from = place < end ? episodes[place].first() : steps.count();
    for (const Run& run : runs) from = std::min(from, run.next);
    for (; place < end && episodes[place].first() < from + kStepsAtOnce; ++place) begin(place, episodes[place]);
    Range block{steps.count(), 0};
    for (const Run& run : runs) block = {std::min(block.begin, run.next), std::max(block.end, run.last + 1)};
    block = block.clippedTo({from, from + kStepsAtOnce});
    if (block.empty()) continue;
    const auto* values = reinterpret_cast<const double*>(reader.view(block));
    for (Run& run : runs) {
      for (; run.next <= run.last && run.next < block.end; run.next += stride)
        numbers[run.place] = combinedOverSteps(over.reduction, numbers[run.place], values[run.next - block.begin]);
    }
    reader.verify();
    reader.doneWith(block);
    std::erase_if(runs, [](const Run& run) { return run.next > run.last; });
  }
  for (place = static_cast<std::size_t>(places.begin); over.reduction == Reduction::Mean && place < end; ++place)
    numbers[place] /= static_cast<double>(episodes[place].length);
}

void fillWithText(const Steps& steps, const EpisodeList& episodes, const Value& value, bool takesLast,
                  EpisodeColumn& column) {
  std::map<std::string, double> placeOfText;
  std::vector<const double*> places;
  for (std::size_t place = 0; place < episodes.size(); ++place) {
    const Json* item = value.json.get();
    const Episode episode = episodes[place];
    for (const std::int64_t at :
         unravel(takesLast ? episode.last(steps.stride()) : episode.first(), steps.batchSize())) {
      const auto* list = value.role == DataRole::PerRow ? item->as<Json::Array>() : nullptr;
      if (list != nullptr && at < std::ssize(*list)) item = &(*list)[static_cast<std::size_t>(at)];
    }
    places.push_back(&placeOfText[item->as<std::string>() != nullptr ? *item->as<std::string>() : item->dump()]);
  }
  for (auto& [text, place] : placeOfText) {
    place = static_cast<double>(column.texts.size());
    column.texts.push_back(text);
  }
  std::ranges::transform(places, column.numbers.begin(), [](const double* place) { return *place; });
}

const Value* textNamedBy(const Steps& steps, std::string_view expression) {
  try {
    const Node* node = steps.root().find(findTypedKey(steps.root(), trim(expression)));
    return node != nullptr ? node->as<Value>() : nullptr;
  } catch (const Error&) {
    return nullptr;  // it is no key, and so is read as an expression
  }
}

}  // namespace

Json EpisodeColumn::cell(std::size_t place) const {
  return texts.empty() ? Json(numbers[place]) : Json(texts[static_cast<std::size_t>(numbers[place])]);
}

EpisodeColumn computeEpisodeColumn(const Steps& steps, const EpisodeList& episodes, const std::string& definition,
                                   ReusedValues reused, const Job& job) {
  const ColumnDefinition parsed(definition);
  EpisodeColumn column{definition, parsed.name, std::vector<double>(episodes.size())};
  if (const Value* text = textNamedBy(steps, parsed.expression)) {
    if (parsed.over.taken == StepsTaken::All && !parsed.over.name.empty())
      throw Error(ErrorKind::Argument, "of a text, only the first or the last can be taken");
    fillWithText(steps, episodes, *text, parsed.over.taken == StepsTaken::Last, column);
    return column;
  }
  const Evaluated result = evaluate(parsed.expression, *steps.root().as<TensorDict>(), [&] { return steps.order(); });
  if (result.batchRank != steps.batchSize().size())
    throw Error(ErrorKind::Argument, "the expression does not vary by step");
  const RegionReader reader(castLazily(reduced(parsed.over.reduction, result.values, result.groups()), DType::Float64));

  const auto count = static_cast<std::int64_t>(episodes.size());
  const Range known = Range{0, std::ssize(reused.numbers)}.shifted(reused.place);
  std::ranges::copy(reused.numbers, column.numbers.begin() + reused.place);
  const auto list = [&](const ScanCut& cut, Range parts, const Job& own) {
    parallelFor(static_cast<std::size_t>(parts.size()), [&](std::size_t i) {
      const Range places = cut.positionsOf(parts.begin + static_cast<std::int64_t>(i));
      for (const Range& unread : cut.stored) {
        if (const Range some = places.clippedTo(unread); !some.empty())
          foldEpisodes(reader.fork(), steps, episodes, some, parsed.over, column.numbers, own);
      }
      own.advance(1, cut.allParts().size());
    });
    const Range places = cut.positionsOf(parts);
    return std::vector(column.numbers.begin() + places.begin, column.numbers.begin() + places.end);
  };
  Ranges unread;
  appendRange(unread, {0, known.begin});
  appendRange(unread, {known.end, count});
  // Environments share their rows, so a part with few episodes of each would read mostly those of other parts.
  const std::int64_t each =
      std::max(ceilDiv(count - known.size(), isReplayed(job) ? kMostShards : 32), 4 * steps.stride());
  const std::int64_t bytesEach =
      result.values.byteSize() / std::max<std::int64_t>(count, 1) * result.values.source()->bytesReadEach();
  column.numbers = sharedList<double>(ScanCut::evenly(unread, count, each, bytesEach), job, list);
  return column;
}

}  // namespace tdscope
