#pragma once
#include <optional>
#include <vector>

#include "core/tensor/tensor.h"

namespace tdscope {

// Views of the same values in other shapes. All throw Error for a shape or a dimension that does not fit.

[[nodiscard]] bool sameShape(const Tensor& a, const Tensor& b);
void checkDimension(std::size_t dimension, std::size_t rank);

/// A view of the elements in C order under another shape, if the strides allow one.
[[nodiscard]] std::optional<Tensor> tryView(const Tensor& tensor, const Shape& shape);
/// By NumPy's rules. Dimensions of size 1 in front may go, as in an assignment.
[[nodiscard]] Tensor broadcastTo(const Tensor& tensor, const Shape& shape);
[[nodiscard]] Shape broadcastShape(const Shape& a, const Shape& b);
/// Dimension i of the result is the tensor's `order[i]`.
[[nodiscard]] Tensor permuted(const Tensor& tensor, const std::vector<std::size_t>& order);

}  // namespace tdscope
