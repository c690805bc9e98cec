#pragma once
#include <optional>
#include <span>
#include <vector>

#include "core/tensor/tensor.h"

namespace tdscope {

// Other shapes for the same values. All throw Error for a shape or a dimension that does not fit.

[[nodiscard]] bool sameShape(const Tensor& a, const Tensor& b);
void checkDimension(std::size_t dimension, std::size_t rank);
/// `shape` with its one -1, if it has one, worked out so that it holds `count` elements.
[[nodiscard]] Shape shapeHolding(Shape shape, std::int64_t count);

/// A view of the elements in C order under another shape, if the strides allow one.
[[nodiscard]] std::optional<Tensor> tryView(const Tensor& tensor, const Shape& shape);
[[nodiscard]] Tensor view(const Tensor& tensor, const Shape& shape);
/// A view where there can be one, else a copy.
[[nodiscard]] Tensor reshape(const Tensor& tensor, const Shape& shape);

// These are always views.

/// By NumPy's rules. Dimensions of size 1 in front may go, as in an assignment.
[[nodiscard]] Tensor broadcastTo(const Tensor& tensor, const Shape& shape);
[[nodiscard]] Shape broadcastShape(const Shape& a, const Shape& b);
/// Dimension i of the result is the tensor's `order[i]`.
[[nodiscard]] Tensor permuted(const Tensor& tensor, const std::vector<std::size_t>& order);
[[nodiscard]] std::vector<Tensor> unbind(const Tensor& tensor, std::size_t dimension);
/// The sizes must add up to that of the dimension.
[[nodiscard]] std::vector<Tensor> split(const Tensor& tensor, std::span<const std::int64_t> sizes,
                                        std::size_t dimension);

/// Calls `visit` with the index of each piece that unbind() or split() makes of a shape.
void forEachUnboundIndex(const Shape& shape, std::size_t dimension, FunctionRef<void(const Index&)> visit);
void forEachSplitIndex(const Shape& shape, std::span<const std::int64_t> sizes, std::size_t dimension,
                       FunctionRef<void(const Index&)> visit);

}  // namespace tdscope
