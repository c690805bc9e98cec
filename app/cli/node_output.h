#pragma once
#include "app/cli/command.h"
#include "core/service/snapshot.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope::cli {

/// One item of `nodes`. The catalog must have its content, and `top` is the key of its top.
[[nodiscard]] Json nodeJson(const Catalog& catalog, std::size_t place, const Key& top);
/// The same for an entry that cannot be read.
[[nodiscard]] Json damagedJson(const Key& key, const std::string& error);

/// Prints the selected node and all below it. A damaged one is a finding.
ExitStatus printListing(Console& console, const Snapshot& dataset, const Selection& selection);

}  // namespace tdscope::cli
