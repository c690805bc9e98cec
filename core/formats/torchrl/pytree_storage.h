#pragma once
#include "core/dict/tensor_dict.h"
#include "core/io/file_tree.h"

namespace tdscope {

/// A storage of plain tensors or nested containers, which has no meta.json. `metadata` is its storage_metadata.json.
[[nodiscard]] TensorDict readPytreeStorage(const FileTree& tree, const std::string& folder, const Json& metadata);

}  // namespace tdscope
