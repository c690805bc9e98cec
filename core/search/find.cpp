#include "core/search/find.h"

#include "core/expression/computed.h"
#include "core/search/row_values.h"
#include "core/search/true_groups.h"
#include "core/search/zones.h"

namespace tdscope {

namespace {

std::optional<Ranges> whereMayBeTrue(const Dataset& dataset, const Tensor& values, const Job& job) {
  const std::vector<Zone> zones = keptZonesOf(dataset, values, job);
  if (zones.empty()) return std::nullopt;
  return positionsOfZones(zones, [](const Bounds& bounds) { return bounds.mayBeTrue(); });
}

}  // namespace

FoundRows findRows(const Dataset& dataset, const FindRequest& request, const Job& job) {
  const EvaluatedByRow evaluated = evaluateByRow(request.expression, dataset, request.shown);
  const Tensor& values = evaluated.result.values;
  const RowGroups groups = evaluated.result.groups();
  TrueGroups rows =
      groups.starts ? findTrueGroups(reduced(Reduction::Any, values, groups), 1, request.limit, job)
                    : findTrueGroups(values, groups.width, request.limit, job, whereMayBeTrue(dataset, values, job));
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
