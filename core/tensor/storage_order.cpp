#include "core/tensor/storage_order.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "core/tensor/reshape.h"

namespace tdscope {

std::vector<std::size_t> storageOrder(const Tensor& tensor) {
  const Axes& axes = tensor.layout().axes;
  std::vector<std::size_t> order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::ranges::any_of(axes, [](const Axis& axis) { return axis.gather != nullptr; })) return order;
  std::vector<std::size_t> places = order;
  std::erase_if(places, [&](std::size_t i) { return axes[i].size <= 1 || axes[i].byteStride == 0; });
  std::vector<std::size_t> sorted = places;
  std::ranges::stable_sort(sorted, std::greater<>(), [&](std::size_t i) { return std::abs(axes[i].byteStride); });
  for (std::size_t i = 0; i < places.size(); ++i) order[places[i]] = sorted[i];
  return order;
}

Tensor inStorageOrder(const Tensor& tensor) { return permuted(tensor, storageOrder(tensor)); }

}  // namespace tdscope
