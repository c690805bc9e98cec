#pragma once
#include "core/dict/tensor_dict.h"

namespace tdscope {

// Leaves whose rows are JPEG or PNG files: a jagged leaf of bytes, or a uint8 matrix whose rows are padded. One such
// row counts too. These block.

/// Judges by the start of the first row that is not empty. What cannot be read holds none.
[[nodiscard]] bool holdsEncodedPictures(const Node& node);

/// Every row as uint8 [rows, height, width], and channels unless they are grey, decoded when it is read. Reading one
/// that is not of the first one's size is an Error that names `key`. Blocks, and throws Error.
[[nodiscard]] Tensor decodedLazily(const Node& node, const Key& key);

/// Those rows as uint8 [rows, height, width, channels]. Smaller pictures are padded with black, and several are thinned
/// out so that they fit a sheet of `mostSide` each way. One of several that cannot be decoded is black; a lone one is
/// an Error.
[[nodiscard]] Tensor decodePictures(const Node& node, const Slice& rows, std::int64_t mostSide, const Job& job);

}  // namespace tdscope
