#include "core/inspect/find.h"

#include "core/base/error.h"
#include "core/formats/layouts/as_steps.h"
#include "core/inspect/truths.h"

namespace tdscope {

namespace {

Evaluated evaluateOnFilledRows(std::string_view expression, const Dataset& dataset) {
  Evaluated result = evaluate(expression, *resolve(dataset, {.filledOnly = true}).as<TensorDict>());
  if (result.batchRank == 0)
    throw Error(ErrorKind::Argument, "the expression does not vary by row; index features as key[..., 0]");
  return result;
}

}  // namespace

EvaluatedByRow evaluateByRow(std::string_view expression, const Dataset& dataset) {
  std::optional<Error> failure;
  try {
    if (const auto timeline = timelineOf(dataset)) return {evaluateOnFilledRows(expression, *timeline), true};
  } catch (const Error& error) {
    failure = error;  // it may name the keys as they are stored
  }
  try {
    return {evaluateOnFilledRows(expression, dataset)};
  } catch (const Error& error) {
    throw Error(failure.value_or(error));
  }
}

FoundRows findRows(const Dataset& dataset, const FindRequest& request, const Job& job) {
  const auto& [expression, limit] = request;
  const auto [result, isOfTimeline] = evaluateByRow(expression, dataset);
  const Shape shape = result.values.shape();
  TrueGroups rows = findTrueGroups(result.values, elementCount(withLeading(shape, result.batchRank, {})), limit, job);
  return {rows.count, leadingSizes(shape, result.batchRank), std::move(rows.first), isOfTimeline};
}

}  // namespace tdscope
