#include "core/query/storage_query.h"

#include "core/dict/leaf_scan.h"

namespace tdscope {
namespace {

std::vector<Leaf> mappedLeaves(const Dataset& dataset, const Selection& selection) {
  std::vector<Leaf> leaves =
      leavesOf(resolve(dataset, inStoredOrder(dataset, selection).value_or(Selection{selection.key})));
  std::erase_if(leaves, [](const Leaf& leaf) { return !leaf.values.isMapped(); });
  return leaves;
}

}  // namespace

StorageReport queryStorage(const Dataset& dataset, const Selection& selection, std::size_t stretches, const Job& job) {
  const Tensor values = resolveValues(dataset, selection);
  return {values.storage(), observeStorage({values}, job).front(), measureResidency(values, stretches, job)};
}

void prefetchSelection(const Dataset& dataset, const Selection& selection, const Job& job) {
  const std::vector<Leaf> leaves = mappedLeaves(dataset, selection);
  scanLeaves(leaves, job, [&](std::size_t i, const Job& part) { prefetch(leaves[i].values, part); });
}

void evictSelection(const Dataset& dataset, const Selection& selection, const Job& job) {
  const std::vector<Leaf> leaves = mappedLeaves(dataset, selection);
  scanLeaves(leaves, job, [&](std::size_t i, const Job& /*part*/) { evict(leaves[i].values); });
}

}  // namespace tdscope
