#include "core/search/find.h"

#include "core/expression/computed.h"
#include "core/scan/scans.h"
#include "core/search/row_values.h"
#include "core/search/true_groups.h"
#include "core/search/zones.h"

namespace tdscope {

namespace {

std::optional<Ranges> whereMayBeTrue(ScanContext& context, const Tensor& values) {
  const std::vector<Zone> zones = keptZonesOf(context, values);
  if (zones.empty()) return std::nullopt;
  return positionsOfZones(zones, [](const Bounds& bounds) { return bounds.mayBeTrue(); });
}

/// An expression's values. Jagged rows are reduced to one each, so that all are of one width.
struct ConditionInput {
  ExpressionInput expression;

  [[nodiscard]] Tensor resolve(ScanContext& context) const {
    const Evaluated& result = expression.resolve(context).result;
    return result.groups().starts ? reduced(Reduction::Any, result.values, result.groups()) : result.values;
  }
};

}  // namespace

FoundRows findRows(const Dataset& dataset, const FindRequest& request, const Job& job) {
  ScanContext context(dataset, job);
  const ConditionInput input{{request.expression, request.shown}};
  const EvaluatedByRow& evaluated = input.expression.resolve(context);
  const RowGroups groups = evaluated.result.groups();
  const TrueGroupsOf aggregate =
      groups.starts ? TrueGroupsOf{1, request.limit}
                    : TrueGroupsOf{groups.width, request.limit, whereMayBeTrue(context, evaluated.result.values)};
  TrueGroups rows = runScan(context, Scan{input, aggregate}, job);
  FoundRows found{rows.count, groups.batchSize, std::move(rows.first), evaluated.isOfTimeline};
  if (request.shown.empty()) return found;
  RowValues reader(evaluated, Sought::True);
  for (const std::int64_t row : found.positions) {
    job.checkpoint();
    found.cells.push_back(reader.cellsOf(row, reader.elementOf(row)));
  }
  reader.verify();
  return found;
}

}  // namespace tdscope
