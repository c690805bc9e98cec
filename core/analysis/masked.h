#pragma once
#include "core/base/job.h"
#include "core/tensor/tensor.h"

namespace tdscope {

/// Copies those of `count` values whose truth is not zero, and returns how many they are. `out` has room for all, and
/// may be `values`.
std::int64_t keepWhereTrue(DType dtype, const std::byte* values, const std::byte* truths, std::int64_t count,
                           std::byte* out);

/// The values where a bool mask of their shape is true, in one dimension, picked when read. It reads the whole mask to
/// count them. Blocks, and throws Error and Cancelled.
[[nodiscard]] Tensor maskedValues(const Tensor& values, const Tensor& mask, const Job& job = {});

}  // namespace tdscope
