#include "core/episodes/table/episode_table.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/episodes/finder/episode_scan.h"
#include "core/episodes/live/write_marks.h"
#include "core/expression/expression.h"
#include "core/scan/scans.h"
#include "core/search/true_groups.h"

namespace tdscope {
namespace {

struct EpisodeField {
  std::string_view name;
  double (*of)(const EpisodeSet& set, std::int64_t place, const Episode& episode);
};

template <auto Of>
constexpr EpisodeField episodeField(std::string_view name) {
  return {name, [](const EpisodeSet& set, std::int64_t place, const Episode& episode) {
            return static_cast<double>(Of(set, place, episode));
          }};
}

using Set = const EpisodeSet&;
using Each = const Episode&;

constexpr std::array kEpisodeFields{
    episodeField<[](Set set, std::int64_t place, Each) { return set.firstNumber + place; }>("episode"),
    episodeField<[](Set set, std::int64_t, Each each) { return set.steps.numberedIndex(each.first())[0]; }>("start"),
    episodeField<[](Set set, std::int64_t, Each each) { return each.first() % set.steps.stride(); }>("env"),
    episodeField<[](Set set, std::int64_t, Each each) {
      return set.steps.batchSize()[0] - 1 - unravel(each.last(set.steps.stride()), set.steps.batchSize())[0];
    }>("age"),
    episodeField<[](Set, std::int64_t, Each each) { return each.length; }>("length"),
    episodeField<[](Set, std::int64_t, Each each) { return each.totalReturn; }>("return"),
    episodeField<[](Set, std::int64_t, Each each) { return static_cast<int>(each.ending); }>("ending"),
    episodeField<[](Set, std::int64_t, Each each) { return each.isComplete(); }>("complete"),
    episodeField<[](Set, std::int64_t, Each each) { return each.ending == Ending::Terminated; }>("terminated"),
    episodeField<[](Set, std::int64_t, Each each) { return each.ending == Ending::Truncated; }>("truncated"),
};

struct MarkField {
  std::string_view name;
  int (*of)(const EpisodeMark& mark);  ///< An episode with no mark has 0.
};

constexpr std::array kMarkFields{
    MarkField{"kept", [](const EpisodeMark& mark) { return mark.decision == Decision::Keep ? 1 : 0; }},
    MarkField{"dropped", [](const EpisodeMark& mark) { return mark.decision == Decision::Drop ? 1 : 0; }},
    MarkField{"noted", [](const EpisodeMark& mark) { return mark.note.empty() ? 0 : 1; }},
    MarkField{"mark", [](const EpisodeMark& mark) { return static_cast<int>(mark.decision); }},
};

std::vector<std::shared_ptr<const EpisodeColumn>> attributesOfGroups(const EpisodeSet& set) {
  const StepLayout& layout = set.dataset.layout;
  if (!layout.groupNames || !layout.stored) return {};
  std::vector<const Json*> attributes;
  for (std::size_t place = 0; place < set.episodes.size(); ++place) {
    // An episode that is part of a group has the attributes of that group.
    const auto id = set.dataset.options.stepKeys.id.empty() ? set.episodes[place].idBits : std::nullopt;
    const Node* group = id && *id < layout.groupNames->size()
                            ? layout.stored->root.find(childKey(layout.home, (*layout.groupNames)[*id]))
                            : nullptr;
    attributes.push_back(group != nullptr ? group->attributes().get() : nullptr);
  }
  std::vector<std::shared_ptr<const EpisodeColumn>> columns;
  for (EpisodeColumn& column : attributeColumns(attributes))
    columns.push_back(std::make_shared<const EpisodeColumn>(std::move(column)));
  return columns;
}

void chooseEpisodes(EpisodeSet& set, bool joinsById) {
  set.joinsById = joinsById;
  set.episodes = joinsById ? set.joined : set.fragments;
  set.joinedFragments = set.joined.isJoined() ? static_cast<std::int64_t>(set.fragments.size()) : 0;
  set.attributes = attributesOfGroups(set);
}

/// Reads only the two ends of a buffer that has grown since `older`, which may be null.
ExtendedEpisodes fillEpisodeSet(ScanContext& context, EpisodeSet& set, const EpisodeSet* older, bool joinsById,
                                const Job& job) {
  const Shape rowShape = withLeading(set.steps.batchSize(), 1, {});
  const bool isComparable = older != nullptr && older->steps.timeAxis() == set.steps.timeAxis() &&
                            withLeading(older->steps.batchSize(), 1, {}) == rowShape &&
                            older->dataset.options == set.dataset.options;
  const auto since = isComparable ? rowsSince(set.dataset, older->writeMarks) : std::nullopt;
  set.writeMarks = withWriteMark(set.dataset, since ? older->writeMarks : std::vector<WriteMark>());
  const std::int64_t rowSteps = elementCount(rowShape);
  ExtendedEpisodes found =
      since ? extendEpisodes(older->fragments, set.steps, since->dropped * rowSteps, since->settled * rowSteps, job)
            : ExtendedEpisodes{runScan<Caching::Cached>(context, FragmentsScan(), job)};
  set.fragments = found.all;
  set.joined = joinedById(set.fragments, set.steps, job.part(0, 1));
  chooseEpisodes(set, joinsById);
  if (since) {
    // The newest that both lists have keeps its number, and so do all before it that are still whole.
    const auto before = [&](const EpisodeSet& in, std::int64_t rows) {
      return static_cast<std::int64_t>((joinsById ? in.joined : in.fragments).placeFrom(rows * rowSteps));
    };
    const std::int64_t settled = std::max<std::int64_t>(since->settled, 1);
    set.firstNumber =
        std::max<std::int64_t>(older->firstNumber + before(*older, since->dropped + settled) - before(set, settled), 0);
  }
  return found;
}

}  // namespace

std::string groupNameOf(const EpisodeSet& set, const Episode& episode) {
  const auto& names = set.dataset.layout.groupNames;
  // With as many episodes as groups, and none that spans two, each is one.
  const bool areGroups = names && names->size() == set.episodes.size() && !set.episodes.isJoined() &&
                         set.dataset.options.stepKeys.id.empty();
  return areGroups && episode.idBits && *episode.idBits < names->size() ? (*names)[*episode.idBits] : "";
}

EpisodeTable::EpisodeTable(const Dataset& dataset, const EpisodeQuery& query, const EpisodeTable* earlier, bool isOlder,
                           const Job& job) {
  if (query.columns.size() > kMostEpisodeColumns)
    throw Error(ErrorKind::Refused, "at most " + formatCount(kMostEpisodeColumns) + " columns can be added");
  const auto parts = static_cast<double>(query.columns.size() + 1);
  const bool isSame = earlier != nullptr && !isOlder;
  ScanContext context(dataset, job);
  if (isSame) context.set(StepsInput(), earlier->all().steps);
  ExtendedEpisodes found;
  if (isSame && earlier->all().joinsById == query.joinsById) {
    m_set = earlier->m_set;
  } else {
    auto set = std::make_shared<EpisodeSet>(
        isSame ? earlier->all() : EpisodeSet{StepsInput().dataset(context), StepsInput().resolve(context)});
    if (isSame) {
      chooseEpisodes(*set, query.joinsById);
    } else {
      found = fillEpisodeSet(context, *set, earlier != nullptr ? &earlier->all() : nullptr, query.joinsById,
                             job.part(1, parts));
    }
    m_set = std::move(set);
  }

  std::vector<std::shared_ptr<const EpisodeColumn>> columns;
  std::vector<WantedColumn> wanted;
  for (const std::string& definition : query.columns) {
    std::shared_ptr<const EpisodeColumn> column;
    for (std::size_t i = 0; earlier != nullptr && i < earlier->m_columns.size(); ++i) {
      if (!definition.empty() && earlier->m_columns[i]->definition == definition) column = earlier->m_columns[i];
    }
    if (columns.emplace_back(column && earlier->m_set == m_set ? column : nullptr)) continue;
    const bool mayReuse = column && !all().episodes.isJoined() && !earlier->all().episodes.isJoined();
    wanted.push_back(
        {definition, mayReuse ? ReusedValues{column.get(), found.reused, found.reusedAt} : ReusedValues()});
  }
  std::vector<EpisodeColumn> computed =
      computeEpisodeColumns(context, all().episodes, wanted, job.part(parts - 1, parts));
  auto next = computed.begin();
  for (const auto& column : columns)
    addColumn(column ? column : std::make_shared<const EpisodeColumn>(std::move(*next++)));
  for (const auto& column : all().attributes) addColumn(column);
  m_review = std::make_unique<Review>(
      ReviewedEpisodes{all().dataset, all().steps, all().fragments, all().joined, query.joinsById}, job);
  if (!trim(query.filter).empty()) filter(query.filter, job.part(0, 1));
  if (!query.sortBy.empty()) sort(query.sortBy, query.descending);
}

void EpisodeTable::addColumn(std::shared_ptr<const EpisodeColumn> column) {
  std::string name = column->name;
  for (int number = 2; std::ranges::count(allNames(), name) > 0; ++number)
    name = column->name + "_" + std::to_string(number);
  m_names.push_back(name);
  m_columns.push_back(std::move(column));
}

const EpisodeColumn* EpisodeTable::columnNamed(std::string_view name) const {
  const auto added = std::ranges::find(m_names, name);
  return added != m_names.end() ? m_columns[static_cast<std::size_t>(added - m_names.begin())].get() : nullptr;
}

std::vector<std::string> EpisodeTable::allNames() const {
  std::vector<std::string> names = m_names;
  for (const EpisodeField& field : kEpisodeFields) names.emplace_back(field.name);
  for (const MarkField& field : kMarkFields) names.emplace_back(field.name);
  return names;
}

std::optional<std::vector<double>> EpisodeTable::valuesOf(std::string_view name) const {
  if (const EpisodeColumn* added = columnNamed(name)) return added->numbers;
  std::vector<double> values(all().episodes.size());
  if (const auto* field = std::ranges::find(kEpisodeFields, name, &EpisodeField::name); field != kEpisodeFields.end()) {
    for (std::size_t place = 0; place < values.size(); ++place)
      values[place] = field->of(all(), static_cast<std::int64_t>(place), all().episodes[place]);
    return values;
  }
  const auto* field = std::ranges::find(kMarkFields, name, &MarkField::name);
  if (field == kMarkFields.end()) return std::nullopt;
  const auto marks = m_review->marks();
  for (const auto& [place, mark] : *marks) values[place] = field->of(mark);
  return values;
}

void EpisodeTable::filter(const std::string& expression, const Job& job) {
  const auto count = static_cast<std::int64_t>(all().episodes.size());
  TensorDict fields(DictTraits{{count}});
  // Those that it does not mention are there only for a message to list.
  for (const std::string& name : allNames()) {
    if (expression.find(name) == std::string::npos) {
      fields.adopt(name, Tensor::meta(DType::Float64, {count}));
    } else if (const EpisodeColumn* column = columnNamed(name)) {
      fields.adopt(name, column->values());
    } else {
      const std::vector<double> values = valuesOf(name).value();
      fields.adopt(name, Tensor::copyOf(std::as_bytes(std::span(values)), DType::Float64, {count}));
    }
  }
  const Evaluated result = evaluate(expression, fields);
  if (result.values.shape() != Shape{count})
    throw Error(ErrorKind::Argument, "a filter needs one value for each episode");
  m_places = findTrueGroups(result.values, 1, count, job).first;
}

void EpisodeTable::sort(const std::string& typed, bool descending) {
  descending = descending || typed.starts_with('-');
  std::string name(trim(std::string_view(typed).substr(typed.starts_with('-') ? 1 : 0)));
  const std::vector<std::string> names = allNames();
  const auto inAnyCase = std::ranges::find(names, lowerCased(name), lowerCased);
  if (std::ranges::count(names, name) == 0 && inAnyCase != names.end()) name = *inAnyCase;
  const auto values = valuesOf(name);
  if (!values) throw Error(ErrorKind::Argument, "is no column; there are " + join(names, ", "), {}, name);
  if (!m_places) m_places = placesIn({0, std::ssize(*values)});
  std::vector<std::pair<double, std::int64_t>> keyed;
  std::vector<std::int64_t> unordered;
  keyed.reserve(m_places->size());
  for (const std::int64_t place : *m_places) {
    const double value = (*values)[static_cast<std::size_t>(place)];
    if (std::isnan(value)) {
      unordered.push_back(place);
    } else {
      keyed.emplace_back(descending ? -value : value, place);
    }
  }
  const EpisodeColumn* column = columnNamed(name);
  // Only whole numbers can differ where their doubles do not.
  const auto exactly = [&](std::int64_t place) {
    if (column == nullptr || column->wholes.empty()) return WideInteger{0};
    return column->wholes[static_cast<std::size_t>(place)] * (descending ? -1 : 1);
  };
  std::ranges::sort(keyed, [&](const auto& a, const auto& b) {
    if (a.first != b.first) return a.first < b.first;
    return std::pair(exactly(a.second), a.second) < std::pair(exactly(b.second), b.second);
  });
  const auto rest = std::ranges::transform(keyed, m_places->begin(), &std::pair<double, std::int64_t>::second).out;
  std::ranges::copy(unordered, rest);
}

EpisodeCounts EpisodeTable::counts() const {
  EpisodeCounts counts{.all = static_cast<std::int64_t>(all().episodes.size()), .firstNumber = all().firstNumber};
  const auto marks = m_review->marks();
  for (const auto& [place, mark] : *marks) {
    if (mark.decision != Decision::None) ++(mark.decision == Decision::Keep ? counts.kept : counts.dropped);
  }
  return counts;
}

std::int64_t EpisodeTable::rowCount() const {
  return m_places ? std::ssize(*m_places) : static_cast<std::int64_t>(all().episodes.size());
}

std::size_t EpisodeTable::placeAt(std::int64_t row) const {
  if (row < 0 || row >= rowCount()) throw Error(ErrorKind::Argument, "there is no episode " + formatCount(row));
  return static_cast<std::size_t>(m_places ? (*m_places)[static_cast<std::size_t>(row)] : row);
}

std::optional<std::int64_t> EpisodeTable::rowOf(std::int64_t place) const {
  const std::int64_t row = m_places ? std::ranges::find(*m_places, place) - m_places->begin() : place;
  return row >= 0 && row < rowCount() ? std::optional(row) : std::nullopt;
}

}  // namespace tdscope
