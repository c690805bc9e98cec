#pragma once
#include <cstddef>
#include <string_view>

#include "core/base/error.h"
#include "core/dict/dataset.h"
#include "core/dict/tensor_dict.h"

namespace tdscope {

// What every format's reader needs to turn untrusted metadata into nodes.

inline constexpr std::size_t kMaxNesting = 200;

/// Throws Error, calling the value `what`, unless it is a list of sizes within the limits. Null counts as missing.
[[nodiscard]] Shape shapeFromJson(const Json* json, std::string_view what = "shape");
/// Throws Error past kMaxNesting.
void checkNesting(std::size_t depth);

/// A lazy stack. Members may differ in length, and its batch size then ends before the first size that differs. If that
/// comes before stackDim, it is a plain dict of its members. A member of another rank than the first sound one is
/// damaged. Throws Error for a bad stackDim.
[[nodiscard]] TensorDict stackOfSoundMembers(std::vector<Node> members, std::int64_t stackDim, const std::string& file);
/// The same stack with its dimensions named: its own as given, and the others as in its first member.
[[nodiscard]] TensorDict withStackName(const TensorDict& stack, const std::string& name);
/// Per-row data as nested lists: `value` for each element of a batch. Throws Error past the limit on JSON.
[[nodiscard]] Json repeatedOver(Json value, const Shape& batchSize);
/// Nested lists of one shape, joined along a new dimension. Throws Error if their shapes differ.
[[nodiscard]] Json stackedRows(std::vector<Json> members, std::int64_t stackDim);

/// A value that is nested lists of that batch size, as per-row data. Any other node comes back as it is.
[[nodiscard]] Node withRows(const Node& node, const Shape& batchSize);
/// Dimension names from a list of strings and nulls. Empty unless one is a string.
[[nodiscard]] std::vector<std::string> namesFromJson(const Json* names);

/// An entry whose tensor data is sound but cannot be shown. It is compared by `form` and `bytes`.
[[nodiscard]] Opaque unreadTensorData(std::string description, std::string form, SourcePtr bytes);

/// The C-order tensor at an offset of `source`. Throws Error if it lies outside.
[[nodiscard]] Tensor tensorAt(const SourcePtr& source, std::int64_t byteOffset, DType dtype, const Shape& shape);
/// Makes `node` the dataset's root or, unless it is a dict, the root's one entry, named after the dataset's file.
void setRoot(Dataset& dataset, Node node);

/// What `read` returns or, if it throws Error, a damaged node that names `file` unless the error names another. What is
/// only unsupported is opaque instead.
template <typename Read>
[[nodiscard]] Node readOrDamaged(const std::string& file, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Unsupported)
      return Opaque{.description = error.inFile(file).what(), .holdsTensorData = true};
    return Damaged{error.inFile(file).what()};
  }
}

}  // namespace tdscope
