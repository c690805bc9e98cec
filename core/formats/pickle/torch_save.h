#pragma once
#include "core/dict/dataset.h"
#include "core/dict/tensor_dict.h"
#include "core/formats/file_tree.h"

namespace tdscope {

inline constexpr const char* kTorchPickleFile = "data.pkl";

/// What torch.save put in an archive. Dicts, lists and tensordicts become dicts, plain data values, and any other
/// object an opaque node. Throws Error if the pickle cannot be parsed.
[[nodiscard]] Node readTorchSave(const FileTree& archive, std::vector<Unshown>& unshown);

}  // namespace tdscope
