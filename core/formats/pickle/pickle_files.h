#pragma once
#include "core/formats/format.h"
#include "core/io/file_tree.h"

namespace tdscope {

// The containers that hold a pickle. `dataset` gets the notes. Each throws Error if the pickle cannot be parsed.

inline constexpr const char* kTorchPickleFile = "data.pkl";

/// What torch.save or torch.jit.save put in `archive`, which is `file`.
[[nodiscard]] Node readTorchSave(const FileTree& archive, const Candidate& file, Dataset& dataset, const Job& job);
/// What pickle.dump wrote. Several in a row are a dict keyed "0", "1", ...
[[nodiscard]] Node readPickles(const Candidate& file, Dataset& dataset, const Job& job);

}  // namespace tdscope
