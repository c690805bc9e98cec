#include "core/search/save_rows.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/dict/picked_rows.h"
#include "core/episodes/layouts/as_steps.h"
#include "core/write/output.h"
#include "core/write/source_losses.h"

namespace tdscope {
namespace {

Output outputOfRows(const Dataset& dataset, const FoundRows& found, const std::string& destination) {
  const Dataset searched = found.isOfTimeline ? stepsOf(dataset) : dataset;
  const TensorDict all = *resolve(searched, {}).as<TensorDict>();
  if (found.batchSize.empty() || !startsWith(all.batchSize(), found.batchSize))
    throw Error(ErrorKind::Argument, "the rows were found in another dataset");
  RowPick rows(found.batchSize);
  for (const std::int64_t position : found.positions) {
    if (position < 0 || position >= elementCount(found.batchSize))
      throw Error(ErrorKind::Argument, "the rows were found in another dataset");
    rows.add(position, 1);
  }
  const std::vector<Key> everything{{}};
  Output output{.writer = &treeWriterFor(destination),
                .content = {rows.of(all)},
                .caveats = {lossesBesideTree(searched, everything)}};
  if (takesMostOf(searched, everything, output.content.dict)) output.readWhole = everything;
  return output;
}

/// The same rows in a dataset that has changed, and may have grown; empty unless each of them still matches.
std::optional<FoundRows> rowsAfterChange(const Dataset& changed, const SaveFoundRequest& request, const Job& job) {
  if (request.expression.empty()) return std::nullopt;
  const FoundRows& before = request.found;
  FoundRows now = findRows(changed, {request.expression, kMostFoundRows}, job);
  const bool hasSameRows =
      !now.batchSize.empty() && withLeading(now.batchSize, 1, {}) == withLeading(before.batchSize, 1, {});
  if (!hasSameRows || !std::ranges::includes(now.positions, before.positions)) return std::nullopt;
  now.positions = before.positions;
  return now;
}

}  // namespace

Caveats saveFoundRows(const Dataset& dataset, const SaveFoundRequest& request, const Job& job) {
  const FoundRows& found = request.found;
  if (const auto listed = std::ssize(found.positions); !request.someWillDo && found.count > listed)
    throw Error(ErrorKind::Refused,
                formatCount(found.count) + " rows match, and at most " + formatCount(listed) + " can be saved");
  if (found.positions.empty()) throw Error(ErrorKind::Argument, "there are no rows to save");
  const auto remake = [&](const Dataset& changed) -> std::optional<Output> {
    const auto same = rowsAfterChange(changed, request, job.part(0, 1));
    return same ? std::optional(outputOfRows(changed, *same, request.destination)) : std::nullopt;
  };
  const Output output = outputOfRows(dataset, found, request.destination);
  return writeOutput(dataset, output, remake, {request.destination, request.allowsLoss}, job).plan.caveats;
}

}  // namespace tdscope
