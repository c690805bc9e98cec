#include "core/tensor/reshape.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"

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

std::optional<Tensor> tryView(const Tensor& tensor, const Shape& shape) {
  const std::int64_t itemSize = itemBytes(tensor.dtype());
  if (checkedByteSize(shape, itemSize) != tensor.elementCount() * itemSize)
    throw misfit(tensor.shape(), "become", shape);
  if (tensor.elementCount() == 0) return tensor.withLayout(Layout::contiguous(shape, itemSize));
  const auto isGathered = [](const Axis& axis) { return axis.gather != nullptr; };
  if (tensor.isContiguous() && std::ranges::none_of(tensor.layout().axes, isGathered))
    return tensor.withLayout(Layout::contiguous(shape, itemSize, tensor.layout().byteOffset));
  Layout layout;
  if (!cutAxes(tensor.layout(), shape, layout)) return std::nullopt;
  return tensor.withLayout(std::move(layout));
}

Tensor broadcastTo(const Tensor& tensor, const Shape& shape) {
  (void)checkedByteSize(shape, itemBytes(tensor.dtype()));
  Layout layout{tensor.layout().byteOffset};
  for (const std::int64_t size : shape) layout.axes.push_back({size});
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
  return tensor.withLayout(std::move(layout));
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

}  // namespace tdscope
