#pragma once
#include <cstddef>
#include <string_view>

#include "core/base/error.h"
#include "core/dict/tensor_dict.h"

namespace tdscope {

// What every format's reader needs to turn untrusted metadata into nodes.

inline constexpr std::size_t kMaxNesting = 200;

/// Throws Error, calling the value `what`, unless it is a list of sizes within the limits. Null counts as missing.
[[nodiscard]] Shape shapeFromJson(const Json* json, std::string_view what = "shape");
/// Throws Error past kMaxNesting.
void checkNesting(std::size_t depth);

/// A lazy stack in which any member that does not fit the first sound one is damaged. Throws Error for a bad stackDim.
[[nodiscard]] TensorDict stackOfSoundMembers(std::vector<Node> members, std::int64_t stackDim, const std::string& file);
/// The C-order tensor at an offset of `source`. Throws Error if it lies outside.
[[nodiscard]] Tensor tensorAt(const SourcePtr& source, std::int64_t byteOffset, DType dtype, const Shape& shape);
/// A dict of batch size [] with one entry, named after `file`.
[[nodiscard]] TensorDict dictAround(Node node, const std::string& file);

/// What `read` returns or, if it throws Error, a damaged node that names `file` unless the error names another.
template <typename Read>
[[nodiscard]] Node readOrDamaged(const std::string& file, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    return Damaged{error.inFile(file).what()};
  }
}

}  // namespace tdscope
