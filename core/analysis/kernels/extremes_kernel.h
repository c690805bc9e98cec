#pragma once
#include <span>

#include "core/analysis/extremes.h"

namespace tdscope {

// With the best vector instructions this processor has.

/// Cuts `values` into runs of `runLength`, the last maybe shorter, and merges each into the next of `cells`.
void mergeRuns(std::span<const float> values, std::size_t runLength, Extremes* cells);
void mergeRuns(std::span<const double> values, std::size_t runLength, Extremes* cells);

/// Takes `values` as whole rows of `columnCount`, and merges each `columnStep` columns into the next of `cells`.
void mergeColumns(std::span<const float> values, std::size_t columnCount, std::size_t columnStep, Extremes* cells);
void mergeColumns(std::span<const double> values, std::size_t columnCount, std::size_t columnStep, Extremes* cells);

}  // namespace tdscope
