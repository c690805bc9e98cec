#pragma once
#include <optional>
#include <vector>

#include "core/base/job.h"
#include "core/base/range.h"
#include "core/tensor/tensor.h"

namespace tdscope {

struct TrueGroups {
  std::int64_t count = 0;
  std::vector<std::int64_t> first;  ///< The lowest of them, ascending.
};

/// Takes the elements in groups of `width`, and finds the groups in which any is not zero; it lists up to `most`. One
/// pass on all cores. Blocks, and throws Error and Cancelled.
/// If `only` is given, all elements outside it are known to be zero.
[[nodiscard]] TrueGroups findTrueGroups(const Tensor& values, std::int64_t width, std::int64_t most, const Job& job,
                                        const std::optional<Ranges>& only = std::nullopt);

}  // namespace tdscope
