#pragma once
#include <string>

#include "app/cli/command.h"
#include "core/dict/dataset.h"

namespace tdscope::cli {

/// One item of `nodes`.
[[nodiscard]] Json nodeJson(const Key& key, const Node& node);
/// A jagged leaf's `shapes`.
[[nodiscard]] Json shapesJson(const Jagged& jagged);

/// Prints the selected node and all below it. A damaged one is a finding.
ExitStatus printListing(Console& console, const Dataset& dataset, const Selection& selection);

}  // namespace tdscope::cli
