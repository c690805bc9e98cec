#pragma once
#include <vector>

#include "core/expression/bounds.h"
#include "core/scan/scan.h"

namespace tdscope {

/// A run of a tensor's values, and what is known of them without reading any.
struct Zone {
  Range positions;
  Bounds bounds;
};

/// All of `values`, which is worked out from the dataset's leaves, in order. Empty if none of those leaves has a kept
/// summary that the job may use. Blocks.
[[nodiscard]] std::vector<Zone> keptZonesOf(ScanContext& context, const Tensor& values);

[[nodiscard]] Ranges positionsOfZones(const std::vector<Zone>& zones, FunctionRef<bool(const Bounds&)> isWanted);

}  // namespace tdscope
