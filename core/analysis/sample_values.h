#pragma once
#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/extremes.h"

namespace tdscope {

/// The values, as analyses see them, of `runs` short runs spread over the tensor; all of them if it has no more.
/// Blocks, and throws Error and Cancelled.
[[nodiscard]] std::vector<double> sampleValues(const Tensor& tensor, std::int64_t runs, const Job& job = {});
inline constexpr std::int64_t kSampleRunLength = 256;
/// Few enough pages to come off a cold disk in a blink.
inline constexpr std::int64_t kUsualSampleRuns = 128;

}  // namespace tdscope
