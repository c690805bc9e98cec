#pragma once
#include <array>
#include <functional>
#include <optional>

#include "core/dict/dataset.h"
#include "core/scan/leaf_inputs.h"
#include "core/scan/scans.h"
#include "core/vocabulary/requests/histogram.h"

namespace tdscope {

/// Where counting takes a long scan, `draft` is first given a quick answer. Blocks, and throws Error and Cancelled.
[[nodiscard]] HistogramAnswer queryHistogram(const Dataset& dataset, const HistogramRequest& request, const Job& job,
                                             const std::function<void(HistogramAnswer)>& draft = {});

/// Keeps what a first histogram of these values needs. They are read again only if a few lie far from the rest.
void prepareHistogram(const Scans& scans, const LeafInput& leaf, const Distribution& whole);

}  // namespace tdscope
