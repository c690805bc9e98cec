#pragma once
#include "core/scan/cached_view.h"

namespace tdscope {

/// The selection's node with, in place of each leaf's values, the truths of a mask expression for them. A leaf that
/// the mask does not fit is damaged, or absent. Throws Error for an expression that makes no sense.
[[nodiscard]] Node resolveMask(const Dataset& dataset, const Selection& selection, const std::string& mask);

/// Those of a leaf's selected values where the mask is true, in no particular order. Blocks while it counts them, and
/// throws Error and Cancelled.
[[nodiscard]] CachedView maskedView(const Dataset& dataset, const Selection& selection, const std::string& mask,
                                    const Job& job);

}  // namespace tdscope
