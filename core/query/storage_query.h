#pragma once
#include <optional>

#include "core/device/observe.h"
#include "core/device/residency.h"
#include "core/dict/dataset.h"

namespace tdscope {

struct StorageReport {
  Storage claimed;
  Observation observed;
  std::optional<Residency> residency;
};

// These block, and throw Error and Cancelled.

/// Of the selected leaf, with strips of `stretches` parts.
[[nodiscard]] StorageReport queryStorage(const Dataset& dataset, const Selection& selection, std::size_t stretches,
                                         const Job& job);

/// Of every mapped leaf in the selection.
void prefetchSelection(const Dataset& dataset, const Selection& selection, const Job& job);
void evictSelection(const Dataset& dataset, const Selection& selection, const Job& job);

}  // namespace tdscope
