#include "core/episodes/table/episode_columns.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/typed_key.h"
#include "core/episodes/finder/episode_scan.h"
#include "core/episodes/table/column_scan.h"
#include "core/expression/computed.h"
#include "core/expression/expression.h"
#include "core/scan/scans.h"
#include "core/tensor/sources/derived.h"
#include "core/vocabulary/requests/episodes.h"

namespace tdscope {
namespace {

bool isNameLetter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

struct ColumnDefinition {
  std::string name;
  std::string expression;     ///< What was taken off its front is blank, so that an error names the right place.
  std::string_view call;      ///< The reduction that all of it is a call of, if any.
  std::string_view argument;  ///< Of that, or else all of it.

  explicit ColumnDefinition(std::string text) : expression(std::move(text)) {
    const std::size_t equals = expression.find('=');
    const std::string_view before = trim(std::string_view(expression).substr(0, equals));
    if (equals != std::string::npos && expression[equals + 1] != '=' && std::ranges::all_of(before, isNameLetter)) {
      name = before;
      std::fill_n(expression.begin(), equals + 1, ' ');
    }
    argument = expression;
    findOutermostCall();
    if (name.empty()) name = (call.empty() || call == "any" ? "" : std::string(call) + "_") + lastKeyName();
  }

 private:
  void findOutermostCall() {
    const std::size_t open = expression.find('(');
    if (open == std::string::npos) return;
    const std::string_view called = withoutPythonModule(trim(argument.substr(0, open)));
    std::size_t close = open;
    for (int depth = 1; depth > 0 && ++close < expression.size();)
      depth += expression[close] == '(' ? 1 : (expression[close] == ')' ? -1 : 0);
    if (!OverEpisode::named(called) || close != expression.find_last_not_of(' ')) return;
    call = called;
    argument = argument.substr(open + 1, close - open - 1);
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

/// `texts` has one for each episode, or null.
void setTexts(const std::vector<const Json*>& texts, EpisodeColumn& column) {
  std::map<std::string, double> placeOfText;
  std::vector<const double*> places;
  for (const Json* item : texts)
    places.push_back(
        &placeOfText[item == nullptr ? ""
                                     : (item->as<std::string>() != nullptr ? *item->as<std::string>() : item->dump())]);
  for (auto& [text, place] : placeOfText) {
    place = static_cast<double>(column.texts.size());
    column.texts.push_back(text);
  }
  std::ranges::transform(places, column.numbers.begin(), [](const double* place) { return *place; });
}

void fillWithText(const Steps& steps, const EpisodeList& episodes, const Value& value, bool takesLast,
                  EpisodeColumn& column) {
  std::vector<const Json*> items;
  for (std::size_t place = 0; place < episodes.size(); ++place) {
    const Json* item = value.json.get();
    const Episode episode = episodes[place];
    for (const std::int64_t at :
         unravel(takesLast ? episode.last(steps.stride()) : episode.first(), steps.batchSize())) {
      const auto* list = value.role == DataRole::PerRow ? item->as<Json::Array>() : nullptr;
      if (list != nullptr && at < std::ssize(*list)) item = &(*list)[static_cast<std::size_t>(at)];
    }
    items.push_back(item);
  }
  setTexts(items, column);
}

void fillWithNumbers(ColumnValues values, const ReusedValues& reused, EpisodeColumn& column) {
  column.numbers = std::move(values.numbers);
  column.wholes = std::move(values.wholes);
  column.isOfTruths = values.isOfTruths;
  for (std::int64_t i = 0; i < reused.from.size(); ++i) {
    const auto from = static_cast<std::size_t>(reused.from.begin + i);
    const auto to = static_cast<std::size_t>(reused.place + i);
    column.numbers[to] = reused.column->numbers[from];
    if (!column.wholes.empty())
      column.wholes[to] =
          reused.column->wholes.empty() ? static_cast<WideInteger>(column.numbers[to]) : reused.column->wholes[from];
  }
}

const Value* textNamedBy(const Steps& steps, std::string_view expression) {
  try {
    const Node* node = steps.root().find(findTypedKey(steps.root(), trim(expression)));
    return node != nullptr ? node->as<Value>() : nullptr;
  } catch (const Error&) {
    return nullptr;  // it is no key, and so is read as an expression
  }
}

std::optional<WideInteger> wholeIn(const Json& json) {
  if (const auto* truth = json.as<bool>()) return *truth ? 1 : 0;
  if (const auto* whole = json.as<std::int64_t>()) return *whole;
  if (const auto* large = json.as<std::uint64_t>()) return *large;
  return std::nullopt;
}

std::optional<EpisodeColumn> attributeColumn(const std::string& name, const std::vector<const Json*>& values) {
  constexpr std::size_t kLongestText = 200;
  const auto holdsOnly = [&](auto test) {
    return std::ranges::all_of(values, [&](const Json* value) { return value == nullptr || test(*value); });
  };
  EpisodeColumn column{.name = name, .numbers = std::vector(values.size(), std::nan(""))};
  if (holdsOnly([](const Json& value) {
        return value.as<std::string>() != nullptr && value.as<std::string>()->size() <= kLongestText;
      })) {
    setTexts(values, column);
    return column;
  }
  if (!holdsOnly([](const Json& value) { return wholeIn(value) || value.as<double>() != nullptr; }))
    return std::nullopt;
  column.isOfTruths = holdsOnly([](const Json& value) { return wholeIn(value) == 0 || wholeIn(value) == 1; });
  if (holdsOnly([](const Json& value) { return wholeIn(value).has_value(); })) column.wholes.resize(values.size());
  for (std::size_t place = 0; place < values.size(); ++place) {
    if (values[place] == nullptr) continue;
    const auto whole = wholeIn(*values[place]);
    column.numbers[place] = whole ? static_cast<double>(*whole) : *values[place]->as<double>();
    if (!column.wholes.empty()) column.wholes[place] = *whole;
  }
  return column;
}

}  // namespace

Json EpisodeColumn::cell(std::size_t place) const {
  if (!texts.empty()) return texts[static_cast<std::size_t>(numbers[place])];
  if (wholes.empty()) return numbers[place];
  return std::isnan(numbers[place]) ? Json() : toJson(scalarOf(wholes[place]));
}

Node EpisodeColumn::values() const {
  if (!texts.empty()) {
    Json::Array rows;
    for (const double place : numbers) rows.emplace_back(texts[static_cast<std::size_t>(place)]);
    return Value(std::move(rows), DataRole::PerRow);
  }
  Tensor reals = Tensor::copyOf(std::as_bytes(std::span(numbers)), DType::Float64, {std::ssize(numbers)});
  if (isOfTruths) return computed(Binary::Equal, reals, 1);
  if (wholes.empty() || std::ranges::any_of(numbers, [](double number) { return std::isnan(number); })) return reals;
  const auto [low, high] = std::ranges::minmax(wholes);
  const auto fits = [&]<typename Whole>(Whole) {
    return low == static_cast<Whole>(low) && high == static_cast<Whole>(high);
  };
  if (!fits(std::int64_t()) && !fits(std::uint64_t())) return reals;
  return clampedTo(exactCopyOf(wholes, WholeKind::Int64), fits(std::int64_t()) ? DType::Int64 : DType::UInt64);
}

std::vector<EpisodeColumn> computeEpisodeColumns(ScanContext& context, const EpisodeList& episodes,
                                                 const std::vector<WantedColumn>& wanted, const Job& job) {
  const Steps& steps = StepsInput().resolve(context);
  std::vector<EpisodeColumn> columns;
  EpisodeColumnsOf aggregate{episodes};
  std::vector<std::size_t> scanned;
  std::vector<bool> isOneReduction;
  for (const auto& [definition, reused] : wanted) {
    const ColumnDefinition parsed(definition);
    const std::string label = printableUpTo(definition, 60);
    EpisodeColumn& column = columns.emplace_back(EpisodeColumn{definition, parsed.name});
    if (const Value* text = textNamedBy(steps, parsed.argument)) {
      if (!parsed.call.empty() && parsed.call != "first" && parsed.call != "last")
        throw Error(ErrorKind::Argument, "of a text, only the first or the last can be taken", {}, label);
      column.numbers.resize(episodes.size());
      fillWithText(steps, episodes, *text, parsed.call == "last", column);
      continue;
    }
    scanned.push_back(columns.size() - 1);
    isOneReduction.push_back(!parsed.call.empty());
    aggregate.columns.push_back({label, parsed.expression, Range{0, reused.from.size()}.shifted(reused.place)});
  }
  if (scanned.empty()) return columns;

  std::vector<ColumnValues> found = runScan(context, Scan{StepsInput(), aggregate}, job);
  // Shards that met integers of other sizes may have rounded where one machine does not, or the other way round.
  bool mayDiffer = false;
  for (std::size_t i = 0; i < found.size(); ++i) {
    mayDiffer = mayDiffer || (!found[i].partsAgreeOnBits && !isOneReduction[i]);
    aggregate.columns[i].integerBits = found[i].integerBits;
  }
  if (mayDiffer) found = runScan(context, Scan{StepsInput(), aggregate}, job.part(0, 1));
  for (std::size_t i = 0; i < found.size(); ++i)
    fillWithNumbers(std::move(found[i]), wanted[scanned[i]].reused, columns[scanned[i]]);
  return columns;
}

std::vector<EpisodeColumn> attributeColumns(const std::vector<const Json*>& attributes) {
  std::map<std::string, std::vector<const Json*>> byName;
  for (std::size_t place = 0; place < attributes.size(); ++place) {
    if (attributes[place] == nullptr) continue;
    for (const auto& [name, value] : *attributes[place]->as<Json::Object>()) {
      // Names that differ from one episode to the next would otherwise take the square of their number.
      if (byName.size() < 4 * kMostEpisodeColumns || byName.contains(name))
        byName.try_emplace(name, attributes.size()).first->second[place] = &value;
    }
  }
  std::vector<EpisodeColumn> columns;
  for (const auto& [name, values] : byName) {
    if (auto column = attributeColumn(name, values)) columns.push_back(std::move(*column));
  }
  return columns;
}

}  // namespace tdscope
