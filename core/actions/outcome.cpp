#include "core/actions/outcome.h"

#include "core/open/open.h"

namespace tdscope {

Outcome Outcome::observe(Plan plan, DatasetPtr result, std::int64_t privateBytesBefore, const Job& job) {
  const std::int64_t change = privateMemoryBytes() - privateBytesBefore;
  std::vector<Tensor> tensors;
  tensors.reserve(plan.leaves.size());
  for (const LeafVerdict& leaf : plan.leaves) tensors.push_back(resolveValues(*result, {leaf.key, "", kWholeCapacity}));
  std::vector<Observation> observations = observeStorage(tensors, job);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    LeafVerdict& leaf = plan.leaves[i];
    leaf.observed = std::move(observations[i]);
    // Whether a file system maps new files shows only once there are some.
    const Storage claim = tensors[i].storage();
    if (!result->isTemporary && leaf.after.storage == StorageKind::Mapped && claim.kind == StorageKind::Streamed) {
      leaf.after.storage = claim.kind;
      leaf.reason = "streamed: " + claim.note;
    }
  }
  return {std::move(plan), std::move(result), change};
}

Outcome Outcome::ofWritten(Plan plan, const std::string& path, std::int64_t privateBytesBefore) {
  return observe(std::move(plan), openDataset(path), privateBytesBefore, {});
}

}  // namespace tdscope
