#include "core/search/row_values.h"

#include <fmt/format.h>

#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/episodes/layouts/as_steps.h"
#include "core/episodes/layouts/steps.h"
#include "core/expression/computed.h"

namespace tdscope {
namespace {

EvaluatedByRow evaluateOnFilledRows(std::string_view expression, const Dataset& dataset,
                                    const std::vector<std::string>& shown) {
  EvaluatedByRow all{evaluateOverRows(expression, dataset, dataset.options.rowChoice)};
  if (all.result.batchRank == 0)
    throw Error(ErrorKind::Argument, "the expression does not vary by row; index features as key[..., 0]");
  for (const std::string& column : shown) {
    try {
      const Evaluated& own = all.shown.emplace_back(evaluateOverRows(column, dataset, dataset.options.rowChoice, true));
      if (own.batchRank > 0 && own.groups().batchSize != all.result.groups().batchSize)
        throw Error(ErrorKind::Argument, "it has other rows");
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("cannot show '{}': {}", column, error.what()));
    }
  }
  return all;
}

Json cellOfValues(EvaluatedReader& reader, Range positions) {
  if (positions.size() > kMostValuesInCell) return formatCount(positions.size()) + " values";
  Json::Array values;
  for (const Scalar& value : reader.read(positions)) values.push_back(toJson(value));
  return values.size() == 1 ? values.front() : Json(std::move(values));
}

}  // namespace

EvaluatedByRow evaluateByRow(std::string_view expression, const Dataset& dataset,
                             const std::vector<std::string>& shown) {
  if (shown.size() > kMostShownColumns)
    throw Error(ErrorKind::Refused, fmt::format("at most {} columns can be shown", kMostShownColumns));
  std::optional<Error> failure;
  try {
    if (const auto timeline = timelineOf(dataset)) {
      EvaluatedByRow found = evaluateOnFilledRows(expression, *timeline, shown);
      found.isOfTimeline = true;
      return found;
    }
  } catch (const Error& error) {
    failure = error;  // it may name the keys as they are stored
  }
  try {
    return evaluateOnFilledRows(expression, dataset, shown);
  } catch (const Error& error) {
    throw Error(failure.value_or(error));
  }
}

RowValues::RowValues(const EvaluatedByRow& evaluated, Sought sought)
    : m_evaluated(evaluated),
      m_elements(evaluated.result.reducedFrom && evaluated.result.reducedFrom->argument.batchRank > 0
                     ? evaluated.result.reducedFrom->argument
                     : evaluated.result),
      m_rows(m_elements.groups()) {
  const bool isReduced = &m_elements != &evaluated.result;
  const auto isHighest = isReduced ? evaluated.result.reducedFrom->isSetByHighest : sought != Sought::Lowest;
  const Tensor values = !isReduced && sought == Sought::True ? asTruths(m_elements.values) : m_elements.values;
  if (isHighest && (m_rows.starts || m_rows.width > 1))
    m_places.emplace(reduced(*isHighest ? Reduction::ArgMax : Reduction::ArgMin, values, m_rows));
  for (const Evaluated& column : evaluated.shown)
    m_readers.push_back(column.text ? std::nullopt : std::optional(EvaluatedReader(column)));
}

std::optional<std::int64_t> RowValues::elementOf(std::int64_t row) {
  const double place = m_places ? *reinterpret_cast<const double*>(m_places->view({row, row + 1})) : NAN;
  return std::isnan(place) ? std::nullopt : std::optional(static_cast<std::int64_t>(place));
}

Shape RowValues::indexOf(std::int64_t row, std::optional<std::int64_t> element) const {
  if (!element) return {};
  const auto& origin = m_elements.origin;
  if (m_elements.ragged || !origin || !origin->places) return unravel(*element, m_elements.shapeOfRow(row));
  const Shape index = unravel(origin->places->offsetOf(m_rows.startOf(row) + *element), origin->shape);
  return withLeading(index, std::min(m_elements.batchRank, index.size()), {});
}

ShownCells RowValues::cellsOf(std::int64_t row, std::optional<std::int64_t> element) {
  ShownCells cells;
  for (std::size_t i = 0; i < m_readers.size(); ++i) {
    const Evaluated& column = m_evaluated.shown[i];
    if (column.text) {
      cells.push_back(column.text->at(row));
      continue;
    }
    Range positions = column.groups().positionsOf(column.batchRank > 0 ? row : 0);
    if (element && positions.size() == m_rows.positionsOf(row).size())
      positions = Range{*element, *element + 1}.shifted(positions.begin);
    cells.push_back(cellOfValues(*m_readers[i], positions));
  }
  return cells;
}

void RowValues::verify() {
  if (m_places) m_places->verify();
  for (std::optional<EvaluatedReader>& reader : m_readers) {
    if (reader) reader->verify();
  }
}

FoundValue locateValue(const Dataset& dataset, const LocateRequest& request) {
  const EvaluatedByRow evaluated = evaluateByRow(request.expression, dataset);
  const auto position = ravel(request.row, evaluated.result.groups().batchSize);
  if (!position) throw Error(ErrorKind::Argument, "there is no row " + formatShape(request.row));
  const std::int64_t row = *position;
  RowValues values(evaluated, request.sought);
  const auto& reducedFrom = evaluated.result.reducedFrom;
  FoundValue found{.index = request.row,
                   .expression = reducedFrom ? reducedFrom->expression : request.expression,
                   .element = values.elementOf(row)};
  values.verify();
  const auto& origin = values.elements().origin;
  if (!origin) return found;
  found.key = origin->key;
  if (origin->places) std::ranges::copy(values.indexOf(row, found.element), std::back_inserter(found.index));
  if (origin->member) {
    const auto [depth, dimension] = *origin->member;
    found.key->insert(found.key->begin() + static_cast<std::ptrdiff_t>(depth), std::to_string(request.row[dimension]));
    found.index.erase(found.index.begin() + static_cast<std::ptrdiff_t>(dimension));
  }
  return found;
}

}  // namespace tdscope
