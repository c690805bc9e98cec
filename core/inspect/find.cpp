#include "core/inspect/find.h"

#include "core/base/error.h"
#include "core/expression/expression.h"
#include "core/inspect/truths.h"

namespace tdscope {

FoundRows findRows(const Dataset& dataset, std::string_view expression, std::int64_t limit, const Job& job) {
  const Evaluated result = evaluate(expression, *resolve(dataset, {.filledOnly = true}).as<TensorDict>());
  if (result.batchRank == 0)
    throw Error(ErrorKind::Argument, "the expression does not vary by row; index features as key[..., 0]");
  const Shape shape = result.values.shape();
  TrueGroups rows = findTrueGroups(result.values, elementCount(withLeading(shape, result.batchRank, {})), limit, job);
  return {rows.count, {shape.begin(), shape.begin() + result.batchRank}, std::move(rows.first)};
}

std::vector<Shape> FoundRows::rows() const {
  std::vector<Shape> indices;
  indices.reserve(positions.size());
  for (const std::int64_t position : positions) indices.push_back(unravel(position, batchSize));
  return indices;
}

}  // namespace tdscope
