#pragma once
#include <string>

#include "core/dict/tensor_dict.h"
#include "core/formats/file_tree.h"

namespace tdscope {

/// The headerless file at `path` as a tensor. A longer file is fine, and one with no elements needs no file.
/// Throws Error.
[[nodiscard]] Tensor openRawLeaf(const FileTree& tree, const std::string& path, DType dtype, const Shape& shape);

/// The tensor or jagged leaf that an entry of meta.json describes. `stem` is its file's path, less ".memmap".
[[nodiscard]] Node readMemmapLeaf(const FileTree& tree, const std::string& stem, const Json& entry);

}  // namespace tdscope
