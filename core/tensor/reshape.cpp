#include "core/tensor/reshape.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/tensor/copy.h"

namespace tdscope {
namespace {

Error misfit(const Shape& from, std::string_view verb, const Shape& to) {
  return {ErrorKind::Argument, fmt::format("shape {} cannot {} {}", formatShape(from), verb, formatShape(to))};
}

/// Cuts the joined axes of `layout` into the sizes of `shape`, unless a size would straddle two of them.
bool cutAxes(const Layout& layout, const Shape& shape, Layout& result) {
  Layout rest = layout.coalesced();
  result.byteOffset = rest.byteOffset;
  result.axes.resize(shape.size());
  for (std::size_t i = shape.size(); i-- > 0;) {
    if (shape[i] == 1) continue;
    Axis& inner = rest.axes.back();
    if (inner.size == shape[i]) {
      result.axes[i] = inner;
      rest.axes.pop_back();
    } else if (!inner.gather && inner.size % shape[i] == 0) {
      result.axes[i] = {shape[i], inner.byteStride, nullptr};
      inner = {inner.size / shape[i], inner.byteStride * shape[i], nullptr};
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace

bool sameShape(const Tensor& a, const Tensor& b) {
  return std::ranges::equal(a.layout().axes, b.layout().axes, {}, &Axis::size, &Axis::size);
}

void checkDimension(std::size_t dimension, std::size_t rank) {
  if (dimension >= rank)
    throw Error(ErrorKind::Argument, fmt::format("there is no dimension {} among {}", dimension, rank));
}

Shape shapeHolding(Shape shape, std::int64_t count) {
  if (std::int64_t* open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    const std::int64_t rest = elementCount(shape);
    *open = rest > 0 ? count / rest : -1;
  }
  if (elementCount(shape) != count)
    throw Error(ErrorKind::Argument, fmt::format("shape {} cannot hold {} elements", formatShape(shape), count));
  return shape;
}

std::optional<Tensor> tryView(const Tensor& tensor, const Shape& shape) {
  const std::int64_t itemSize = itemBytes(tensor.dtype());
  if (checkedByteSize(shape, itemSize) != tensor.elementCount() * itemSize)
    throw misfit(tensor.shape(), "become", shape);
  if (tensor.elementCount() == 0) return Tensor(Tensor::Unchecked(), tensor.source(), tensor.dtype(), shape, itemSize);
  const auto isGathered = [](const Axis& axis) { return axis.gather != nullptr; };
  if (tensor.isContiguous() && std::ranges::none_of(tensor.layout().axes, isGathered)) {
    return tensor.withLayout([&](Layout& layout) {
      layout.byteOffset = tensor.layout().byteOffset;
      layout.appendContiguous(shape, itemSize);
    });
  }
  bool fits = false;
  Tensor result = tensor.withLayout([&](Layout& layout) { fits = cutAxes(tensor.layout(), shape, layout); });
  return fits ? std::optional(std::move(result)) : std::nullopt;
}

Tensor view(const Tensor& tensor, const Shape& shape) {
  if (auto result = tryView(tensor, shapeHolding(shape, tensor.elementCount()))) return std::move(*result);
  throw misfit(tensor.shape(), "be viewed with these strides as", shape);
}

Tensor reshape(const Tensor& tensor, const Shape& shape) {
  if (auto result = tryView(tensor, shapeHolding(shape, tensor.elementCount()))) return std::move(*result);
  return view(clone(tensor), shape);
}

Tensor broadcastTo(const Tensor& tensor, const Shape& shape) {
  (void)checkedByteSize(shape, itemBytes(tensor.dtype()));
  return tensor.withLayout([&](Layout& layout) {
    layout.byteOffset = tensor.layout().byteOffset;
    for (const std::int64_t size : shape) layout.axes.emplace_back(size);
    for (std::size_t back = 1; back <= tensor.rank(); ++back) {
      const Axis& axis = tensor.layout().axes[tensor.rank() - back];
      if (axis.size == 1) {
        layout.byteOffset += axis.offsetOf(0);
      } else if (back <= shape.size() && axis.size == shape[shape.size() - back]) {
        layout.axes[shape.size() - back] = axis;
      } else {
        throw misfit(tensor.shape(), "be broadcast to", shape);
      }
    }
  });
}

Shape broadcastShape(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcastShape(b, a);
  Shape result = a;
  for (std::size_t i = 0; i < b.size(); ++i) {
    std::int64_t& size = result[a.size() - b.size() + i];
    if (size != b[i] && size != 1 && b[i] != 1) throw misfit(a, "be broadcast with", b);
    if (size == 1) size = b[i];
  }
  return result;
}

Tensor permuted(const Tensor& tensor, const std::vector<std::size_t>& order) {
  Layout layout{tensor.layout().byteOffset};
  for (const std::size_t dimension : order) {
    checkDimension(dimension, tensor.rank());
    layout.axes.push_back(tensor.layout().axes[dimension]);
  }
  return {tensor.source(), tensor.dtype(), std::move(layout)};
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
  if (left != 0) throw misfit({shape[dimension]}, "be split into sizes", {sizes.begin(), sizes.end()});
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
