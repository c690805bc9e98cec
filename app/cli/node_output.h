#pragma once
#include "app/cli/command.h"
#include "core/service/snapshot.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope::cli {

/// Prints the selected node and all below it. A damaged one is a finding.
ExitStatus printListing(Console& console, const Snapshot& dataset, const Selection& selection);

}  // namespace tdscope::cli
