#pragma once
#include <string>

#include "core/dict/tensor_dict.h"
#include "core/io/file_tree.h"

namespace tdscope {

/// What a member of a dict's meta.json describes. One that is both is a subfolder.
[[nodiscard]] bool isSubfolderEntry(const Json& entry);
[[nodiscard]] bool isLeafEntry(const Json& entry);
/// Whether these members are from a release that names a dict's subfolders among them.
[[nodiscard]] bool listsSubfolders(const Json::Object& members);

/// The headerless file at `path` as a tensor. A longer file is fine, and one with no elements needs no file.
/// Throws Error.
[[nodiscard]] Tensor openRawLeaf(const FileTree& tree, const std::string& path, DType dtype, const Shape& shape);

/// The tensor or jagged leaf that an entry of meta.json describes. `stem` is its file's path, less ".memmap".
[[nodiscard]] Node readMemmapLeaf(const FileTree& tree, const std::string& stem, const Json& entry);

}  // namespace tdscope
