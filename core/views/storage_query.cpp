#include "core/views/storage_query.h"

#include "core/device/observe.h"
#include "core/device/residency.h"
#include "core/dict/leaf_scan.h"

namespace tdscope {

StorageReport queryStorage(const Dataset& dataset, const StorageRequest& request, const Job& job) {
  const Tensor values = resolveValues(dataset, request.selection);
  return {values.storage(), observeStorage({values}, job).front(), measureResidency(values, request.stretches, job)};
}

std::monostate changePaging(const Dataset& dataset, const PagingRequest& request, const Job& job) {
  const Selection stored = inStoredOrder(dataset, request.selection).value_or(Selection{request.selection.key});
  std::vector<Leaf> leaves = leavesOf(resolve(dataset, stored));
  std::erase_if(leaves, [](const Leaf& leaf) { return !leaf.values.isMapped(); });
  scanLeaves(leaves, job, [&](std::size_t i, const Job& part) {
    if (request.paging == Paging::Prefetch) {
      prefetch(leaves[i].values, part);
    } else {
      evict(leaves[i].values);
    }
  });
  return {};
}

}  // namespace tdscope
