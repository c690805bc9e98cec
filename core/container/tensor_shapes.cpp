#include "core/container/tensor_shapes.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/tensor/copy.h"
#include "core/tensor/reshape.h"

namespace tdscope {

Shape shapeHolding(Shape shape, std::int64_t count) {
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    const std::int64_t rest = elementCount(shape);
    *open = rest > 0 ? count / rest : -1;
  }
  if (elementCount(shape) != count)
    throw Error(ErrorKind::Argument, fmt::format("shape {} cannot hold {} elements", formatShape(shape), count));
  return shape;
}

Tensor view(const Tensor& tensor, const Shape& shape) {
  if (auto result = tryView(tensor, shapeHolding(shape, tensor.elementCount()))) return std::move(*result);
  throw Error(ErrorKind::Argument, fmt::format("shape {} cannot be viewed with these strides as {}",
                                               formatShape(tensor.shape()), formatShape(shape)));
}

Tensor reshape(const Tensor& tensor, const Shape& shape) {
  if (auto result = tryView(tensor, shapeHolding(shape, tensor.elementCount()))) return std::move(*result);
  return view(clone(tensor), shape);
}

Tensor contiguous(const Tensor& tensor) {
  const bool isInPlace = tensor.source()->memory() != nullptr || tensor.storage().kind != StorageKind::Streamed;
  return isInPlace && tensor.isContiguous() ? tensor : clone(tensor);
}

void forEachUnboundIndex(const Shape& shape, std::size_t dimension, FunctionRef<void(const Index&)> visit) {
  checkDimension(dimension, shape.size());
  Index index(dimension + 1, Slice{});
  for (std::int64_t i = 0; i < shape[dimension]; ++i) {
    index.back() = i;
    visit(index);
  }
}

void forEachSplitIndex(const Shape& shape, std::span<const std::int64_t> sizes, std::size_t dimension,
                       FunctionRef<void(const Index&)> visit) {
  checkDimension(dimension, shape.size());
  std::int64_t left = shape[dimension];
  for (const std::int64_t size : sizes) left = size < 0 || size > left ? -1 : left - size;
  if (left != 0) {
    throw Error(ErrorKind::Argument, fmt::format("shape [{}] cannot be split into sizes {}", shape[dimension],
                                                 formatShape(Shape(sizes.begin(), sizes.end()))));
  }
  Index index(dimension + 1, Slice{});
  std::int64_t start = 0;
  for (const std::int64_t size : sizes) {
    index.back() = Slice{start, start + size};
    start += size;
    visit(index);
  }
}

std::vector<Tensor> unbind(const Tensor& tensor, std::size_t dimension) {
  checkDimension(dimension, tensor.rank());
  std::vector<Tensor> pieces;
  pieces.reserve(static_cast<std::size_t>(tensor.size(dimension)));
  forEachUnboundIndex(tensor.shape(), dimension, [&](const Index& index) { pieces.push_back(tensor[index]); });
  return pieces;
}

std::vector<Tensor> split(const Tensor& tensor, std::span<const std::int64_t> sizes, std::size_t dimension) {
  std::vector<Tensor> pieces;
  pieces.reserve(sizes.size());
  forEachSplitIndex(tensor.shape(), sizes, dimension, [&](const Index& index) { pieces.push_back(tensor[index]); });
  return pieces;
}

}  // namespace tdscope
