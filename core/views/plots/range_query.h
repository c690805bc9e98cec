#pragma once
#include <optional>

#include "core/analysis/sample_values.h"
#include "core/dict/dataset.h"
#include "core/scan/leaf_inputs.h"
#include "core/vocabulary/requests/grid.h"

namespace tdscope {

/// Ranges for a colour scale, judged from a sample spread over all rows, so that they hold for every frame.
struct SampledRanges {
  std::optional<ValueRange> usual;
  std::optional<ValueRange> percentile;  ///< From the 1st to the 99th.
};

// These block, and throw Error and Cancelled. What they find is cached.

[[nodiscard]] SampledRanges querySampledRanges(const Dataset& dataset, const Selection& selection, const Job& job,
                                               std::int64_t runs = kUsualSampleRuns);

/// Only `Full` reads every value. Empty where no value looked at is finite.
[[nodiscard]] std::optional<ValueRange> queryRange(const Dataset& dataset, const RangeRequest& request, const Job& job);

/// Keeps the sampled ranges of these values, which a cold disk is slow to give.
void prepareRanges(ScanContext& context, const LeafInput& leaf);

}  // namespace tdscope
