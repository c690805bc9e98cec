#pragma once
#include <string>
#include <vector>

#include "core/actions/scope.h"
#include "core/device/disk_device.h"
#include "core/formats/memmap_layout.h"

namespace tdscope {

// People delete an original once it is copied. These give a sentence for each kind of thing that a copy drops or
// changes, besides the whole entries that its writer leaves out.

/// What the source holds beside its tree, and what is lost of its rows. Blocks.
[[nodiscard]] std::vector<std::string> lossesFromSource(const Dataset& source, const Scope& scope);
/// What the format cannot hold of `dict`.
[[nodiscard]] std::vector<std::string> lossesToFormat(const TensorDict& dict, Container container);
/// The keys of a folder that some release of tensordict would lose.
[[nodiscard]] std::vector<std::string> lossesOfNames(const MemmapLayout& layout);
/// The tensorclasses in `dict`, for a copy that has none.
[[nodiscard]] std::vector<std::string> lossesOfClasses(const TensorDict& dict);

/// A sentence for each kind.
[[nodiscard]] std::vector<std::string> sentencesOfLosses(const std::vector<Unshown>& lost);

}  // namespace tdscope
