#pragma once
#include <span>
#include <vector>

#include "core/base/function_ref.h"
#include "core/tensor/tensor.h"

namespace tdscope {

// Reshaping and cutting up one tensor, as torch does. All throw Error for a shape or a dimension that does not fit.

/// `shape` with its one -1, if it has one, worked out so that it holds `count` elements.
[[nodiscard]] Shape shapeHolding(Shape shape, std::int64_t count);

/// One size may be -1. Strides that allow no view are an error.
[[nodiscard]] Tensor view(const Tensor& tensor, const Shape& shape);
/// A view where there can be one, else a copy.
[[nodiscard]] Tensor reshape(const Tensor& tensor, const Shape& shape);
/// The tensor itself if its bytes lie in C order in memory or in a mapping, else a clone.
[[nodiscard]] Tensor contiguous(const Tensor& tensor);

/// A view for each position along the dimension.
[[nodiscard]] std::vector<Tensor> unbind(const Tensor& tensor, std::size_t dimension);
/// The sizes must add up to that of the dimension.
[[nodiscard]] std::vector<Tensor> split(const Tensor& tensor, std::span<const std::int64_t> sizes,
                                        std::size_t dimension);

/// Calls `visit` with the index of each piece that unbind() or split() makes of a shape.
void forEachUnboundIndex(const Shape& shape, std::size_t dimension, FunctionRef<void(const Index&)> visit);
void forEachSplitIndex(const Shape& shape, std::span<const std::int64_t> sizes, std::size_t dimension,
                       FunctionRef<void(const Index&)> visit);

}  // namespace tdscope
