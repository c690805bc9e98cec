#include "core/inspect/find.h"

#include "core/base/error.h"
#include "core/inspect/truths.h"

namespace tdscope {

Evaluated evaluateByRow(std::string_view expression, const Dataset& dataset) {
  Evaluated result = evaluate(expression, *resolve(dataset, {.filledOnly = true}).as<TensorDict>());
  if (result.batchRank == 0)
    throw Error(ErrorKind::Argument, "the expression does not vary by row; index features as key[..., 0]");
  return result;
}

FoundRows findRows(const Dataset& dataset, const FindRequest& request, const Job& job) {
  const auto& [expression, limit] = request;
  const Evaluated result = evaluateByRow(expression, dataset);
  const Shape shape = result.values.shape();
  TrueGroups rows = findTrueGroups(result.values, elementCount(withLeading(shape, result.batchRank, {})), limit, job);
  return {rows.count, leadingSizes(shape, result.batchRank), std::move(rows.first)};
}

}  // namespace tdscope
