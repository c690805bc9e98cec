#pragma once
#include "core/actions/scope.h"
#include "core/write/output.h"

namespace tdscope {

// Both block, and throw Error.

/// The scope's values, with the rows that the format can tell the meaning of: one that records no length or cursor
/// gets the filled rows, oldest first.
[[nodiscard]] Output outputOf(const Dataset& source, const Scope& scope, const Writer& writer);

/// The same in the format that the path names. A folder is a checkpoint if it is of a whole one, or has a capacity.
[[nodiscard]] Output copyOf(const Dataset& source, const Scope& scope, const std::string& path,
                            std::optional<std::int64_t> capacity = std::nullopt);

}  // namespace tdscope
