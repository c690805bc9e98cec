#pragma once
#include "core/formats/arrays/element_type.h"

namespace tdscope {

// Arrays that are not simply numbers, as nodes.

/// Strings are read when a file is opened, so an array of more than this stays opaque.
inline constexpr std::int64_t kMostStrings = 4'000'000;
inline constexpr std::int64_t kMostStringBytes = 256 * kMiB;
/// The end of a sentence that states both.
[[nodiscard]] std::string pastStringsLimit();

/// The elements that `layout` places in `source`. Numbers are a tensor, records a dict of their fields, text a value,
/// and other bytes a uint8 tensor with one more dimension. Only text is read. Throws Error.
[[nodiscard]] Node nodeOfElements(const SourcePtr& source, Layout layout, const ElementType& type);
/// The same for an array that fills the start of `source`, in C or Fortran order.
[[nodiscard]] Node nodeOfArray(const SourcePtr& source, const Shape& shape, bool isFortran, const ElementType& type);

/// Items in C order as nested lists. Throws Error past the limit on JSON.
[[nodiscard]] Json nestedItems(Json::Array items, const Shape& shape);
/// Reads a tensor's values as nested lists. Throws Error.
[[nodiscard]] Json numbersAsJson(const Tensor& tensor);
/// Strings in C order: a value if all are text, and otherwise a jagged leaf of their bytes.
[[nodiscard]] Node nodeOfStrings(std::vector<std::string> strings, const Shape& shape);
/// Whether these first bytes of a string show that it is not text.
[[nodiscard]] bool isBinary(std::string_view bytes);

/// What a node holds, as plain data; a pickled object's class is its member "__class__". Empty if some part cannot be
/// shown, or is a tensor of more than `mostNumbers`. Reads those values, and throws Error.
[[nodiscard]] std::optional<Json> jsonOf(const Node& node, std::int64_t mostNumbers);

}  // namespace tdscope
