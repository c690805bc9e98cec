#pragma once
#include <optional>
#include <vector>

#include "core/base/job.h"
#include "core/tensor/tensor.h"

namespace tdscope {

struct TrueGroups {
  std::int64_t count = 0;
  std::vector<std::int64_t> first;  ///< The lowest of them, ascending.
};

/// Takes the elements in groups of `width`, and finds the groups in which any is not zero; it lists up to `most`. One
/// pass on all cores. Blocks, and throws Error and Cancelled.
[[nodiscard]] TrueGroups findTrueGroups(const Tensor& values, std::int64_t width, std::int64_t most, const Job& job);

}  // namespace tdscope
