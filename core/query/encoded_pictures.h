#pragma once
#include "core/dict/tensor_dict.h"

namespace tdscope {

// Leaves whose rows are JPEG or PNG files: a jagged leaf of bytes, or a uint8 matrix whose rows are padded. One such
// row counts too. These block.

/// Judges by the start of the first row that is not empty. What cannot be read holds none.
[[nodiscard]] bool holdsEncodedPictures(const Node& node);

/// Those rows as uint8 [rows, height, width, channels]. Smaller pictures are padded with black, and several are thinned
/// out so that they fit a sheet of `mostSide` each way. One of several that cannot be decoded is black; a lone one is
/// an Error.
[[nodiscard]] Tensor decodePictures(const Node& node, const Slice& rows, std::int64_t mostSide, const Job& job);

}  // namespace tdscope
