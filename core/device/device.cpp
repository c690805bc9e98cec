#include "core/device/device.h"

#include <fmt/format.h>

#include "core/device/borrowed_source.h"
#include "core/dict/leaf_scan.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {

Delivery LeafDevice::receive(const Shipment& shipment, const Job& job) const {
  const std::vector<Leaf> leaves = leavesOf(shipment.dict);
  std::vector<Tensor> moved;
  moved.reserve(leaves.size());
  for (const Leaf& leaf : leaves) moved.push_back(leaf.values);
  scanLeaves(leaves, job, [&](std::size_t i, const Job& part) {
    moved[i] = receiveLeaf(leaves[i].values, shipment.dtypes[i], part);
  });
  return {withLeaves(shipment.dict, moved)};
}

std::int64_t castByteSize(const Tensor& leaf, DType dtype) { return checkedByteSize(leaf.shape(), itemBytes(dtype)); }

std::string copyReason(std::string_view outcome, const Tensor& leaf, DType dtype, std::string_view otherwise) {
  if (leaf.dtype() == dtype) return fmt::format("{}: {}", outcome, otherwise);
  return fmt::format("{}: {} to {} needs new memory", outcome, dtypeName(leaf.dtype()), dtypeName(dtype));
}

TensorDict castLeaves(const Shipment& shipment) {
  std::vector<Tensor> cast;
  for (const Leaf& leaf : leavesOf(shipment.dict))
    cast.push_back(castLazily(unborrowed(leaf.values), shipment.dtypes[cast.size()]));
  return withLeaves(shipment.dict, cast);
}

}  // namespace tdscope
