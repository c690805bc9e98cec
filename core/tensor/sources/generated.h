#pragma once
#include <functional>
#include <span>

#include "core/tensor/tensor.h"

namespace tdscope {

/// Fills `out` with these whole rows. It is called on any thread, and may throw Error.
using MakeRows = std::function<void(Range rows, std::span<std::byte> out)>;

/// A tensor whose rows, along its first dimension, are made when they are read. `note` says why it is not mapped.
[[nodiscard]] Tensor generated(DType dtype, const Shape& shape, MakeRows make, std::string note = kComputedNote);

/// int64, with `valueOf(run, row)` in each row. The runs of rows stop before each of `ends`.
[[nodiscard]] Tensor integersByRun(std::vector<std::int64_t> ends,
                                   std::function<std::int64_t(std::size_t run, std::int64_t row)> valueOf);

}  // namespace tdscope
