#pragma once
#include <functional>
#include <vector>

#include "core/tensor/tensor.h"

namespace tdscope {

// Tensors whose values are made block by block when read. They allocate nothing and keep their input's holes.

/// The values cast to `dtype`; `tensor` itself if it has that dtype.
[[nodiscard]] Tensor castLazily(const Tensor& tensor, DType dtype);

/// Turns `count` aligned values into as many of another dtype. Zero must stay zero.
using Conversion = std::function<void(DType from, const std::byte* in, DType to, std::byte* out, std::int64_t count)>;
/// The values put through `conversion`, to a dtype other than their own. `note` says why the result is not mapped.
[[nodiscard]] Tensor convertLazily(const Tensor& tensor, DType dtype, Conversion conversion, std::string note);

/// The elements in C order under another shape of the same count: a plain view where the layout allows one.
[[nodiscard]] Tensor reshaped(const Tensor& tensor, const Shape& shape);

/// The elements of each part in a row, as one dimension. All parts have `dtype`.
/// `note` says why the result is not mapped.
[[nodiscard]] Tensor concatenated(std::vector<Tensor> parts, DType dtype,
                                  std::string note = "joined from pieces when read");

/// One long hole.
[[nodiscard]] Tensor zeroBytesTensor(DType dtype, const Shape& shape);

}  // namespace tdscope
