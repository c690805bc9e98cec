#pragma once
#include "core/operations/operation.h"
#include "core/service/snapshot.h"
#include "core/vocabulary/catalog.h"

namespace tdscope {

// A dataset's tree, as the command line and Python both give it.

/// One item of `nodes`. The catalog must have its content, and `top` is the key of its top.
[[nodiscard]] Json nodeJson(const Catalog& catalog, std::size_t place, const Key& top);
/// The same for an entry that cannot be read.
[[nodiscard]] Json damagedJson(const Key& key, const std::string& error);

[[nodiscard]] Json listingJson(const Snapshot& dataset, const Key& top, const Catalog& catalog);
/// A table of printable lines.
[[nodiscard]] std::string listingText(const DatasetFacts& dataset, const Key& top, const Catalog& catalog);

/// Either of those two. A damaged entry is a finding.
ExitStatus presentListing(FrontEnd& frontEnd, const Snapshot& dataset, const Selection& selection);

}  // namespace tdscope
