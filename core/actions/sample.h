#pragma once
#include <cstdint>
#include <string>

#include "core/base/job.h"

namespace tdscope {

inline constexpr std::int64_t kSampleCapacity = 5000;
inline constexpr std::int64_t kSampleFilledRows = 2000;
/// next/reward is NaN here.
inline constexpr std::int64_t kSampleNanRow = 1337;

/// Writes a replay buffer of a simulated pendulum, as TorchRL's storage would dump it: a memmap folder, with its filled
/// length beside it and an unwritten, sparse tail. Blocks. Throws Error and Cancelled.
void writeSample(const std::string& destination, const Job& job = {});

}  // namespace tdscope
