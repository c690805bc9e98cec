#include "core/inspect/save_rows.h"

#include "core/actions/copy_losses.h"
#include "core/actions/save_copy.h"
#include "core/actions/source_watch.h"
#include "core/base/error.h"
#include "core/base/staged_output.h"
#include "core/base/text.h"
#include "core/dict/walk.h"
#include "core/formats/layouts/as_steps.h"
#include "core/formats/memmap_writer.h"
#include "core/formats/torchrl/checkpoint_writer.h"

namespace tdscope {

Dataset pickRows(const Dataset& dataset, const std::vector<Shape>& indices) {
  if (indices.empty()) throw Error(ErrorKind::Argument, "there are no rows to save");
  Index lists(indices.front().size(), IndexList());
  for (const Shape& index : indices) {
    for (std::size_t i = 0; i < lists.size(); ++i) std::get<IndexList>(lists[i]).push_back(index[i]);
  }
  return {.name = dataset.name,
          .format = dataset.format,
          .root = dataset.dict()[lists],
          .unshown = dataset.unshown,
          .originPath = dataset.protectedPath()};
}

SavedRows saveFoundRows(const Dataset& dataset, const SaveFoundRequest& request, const Job& job) {
  const auto& [found, destination, someWillDo] = request;
  if (const auto listed = std::ssize(found.positions); !someWillDo && found.count > listed)
    throw Error(ErrorKind::Refused,
                formatCount(found.count) + " rows match, and at most " + formatCount(listed) + " can be saved");
  const Dataset searched = found.isOfTimeline ? stepsOf(dataset) : dataset;
  std::vector<Shape> rows = found.rows();
  const Ring numbering = ringOf(searched, {});
  for (Shape& row : rows) row.at(0) = numbering.storedRow(row.at(0));
  const Outcome outcome = runCopy(pickRows(searched, rows), {.destination = destination}, job);
  return {outcome.plan.warnings, outcome.plan.leavesSomethingOut || outcome.sourceChanged};
}

SavedRows saveCheckpoint(const Dataset& dataset, const std::string& destination, const Job& job) {
  forEachNode(dataset.root, {}, [](const Key&, const Node& node) { node.throwIfDamaged(); });
  const std::int64_t rows = dataset.dict().batchSize().at(0);
  const MemmapLayout layout = layOutMemmap(dataset.dict(), {.filledRows = rows});
  SavedRows saved{layout.omissions, !layout.omissions.empty()};
  for (const auto& losses : {lossesFromSource(dataset, {}), lossesToFormat(dataset.dict(), Container::Folder)})
    saved.warnings.insert(saved.warnings.end(), losses.begin(), losses.end());
  const SourceWatch watch(dataset, dataset.root, job);
  writeStaged({destination, OutputKind::Folder, dataset.protectedPath()}, job, [&](const std::string& staged) {
    writeMemmapFolder(layout, startCheckpoint(staged, rows), LeafContent::Values, job);
  });
  if (const auto change = watch.warningOfChange()) {
    saved.warnings.push_back(*change);
    saved.hasFindings = true;
  }
  return saved;
}

}  // namespace tdscope
