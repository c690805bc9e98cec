#include "core/inspect/save_rows.h"

#include "core/base/text.h"
#include "core/dict/picked_rows.h"
#include "core/formats/layouts/as_steps.h"
#include "core/write/output.h"
#include "core/write/source_losses.h"

namespace tdscope {

Caveats saveFoundRows(const Dataset& dataset, const SaveFoundRequest& request, const Job& job) {
  const FoundRows& found = request.found;
  if (const auto listed = std::ssize(found.positions); !request.someWillDo && found.count > listed)
    throw Error(ErrorKind::Refused,
                formatCount(found.count) + " rows match, and at most " + formatCount(listed) + " can be saved");
  if (found.positions.empty()) throw Error(ErrorKind::Argument, "there are no rows to save");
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
  Output output{.writer = &treeWriterFor(request.destination),
                .content = {rows.of(all)},
                .caveats = {lossesBesideTree(searched, everything)}};
  if (takesMostOf(searched, everything, output.content.dict)) output.readWhole = everything;
  // In a source that has changed, other rows may match.
  const auto cannotBeRemade = [](const Dataset&) { return std::optional<Output>(); };
  return writeOutput(dataset, output, cannotBeRemade, {request.destination, request.allowsLoss}, job).plan.caveats;
}

}  // namespace tdscope
