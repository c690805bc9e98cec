#include "core/device/device.h"

#include <fmt/format.h>

#include "core/dict/leaf_scan.h"

namespace tdscope {

std::vector<Prediction> LeafwiseDevice::predict(const Shipment& shipment) const {
  std::vector<Prediction> predictions;
  for (const Leaf& leaf : shipment.leaves)
    predictions.push_back(predictLeaf(leaf.values, shipment.values[predictions.size()].dtype()));
  return predictions;
}

Delivery LeafDevice::receive(const Shipment& shipment, const Job& job) const {
  std::vector<Tensor> moved = shipment.values;
  scanLeaves(shipment.leaves, job, [&](std::size_t i, const Job& part) {
    moved[i] = receiveLeaf(shipment.leaves[i].values, shipment.values[i], part);
  });
  return {withLeaves(shipment.dict, moved)};
}

std::int64_t castByteSize(const Tensor& leaf, DType dtype) { return checkedByteSize(leaf.shape(), itemBytes(dtype)); }

std::string copyReason(std::string_view outcome, const Tensor& leaf, DType dtype, std::string_view otherwise) {
  if (leaf.dtype() == dtype) return fmt::format("{}: {}", outcome, otherwise);
  return fmt::format("{}: {} to {} needs new memory", outcome, dtypeName(leaf.dtype()), dtypeName(dtype));
}

}  // namespace tdscope
