#pragma once
#include <string>

#include "core/dict/dataset.h"

namespace tdscope {

/// A value, an opaque object's description or a damaged node's error, cut to one short printable line.
[[nodiscard]] std::string oneLineText(const Node& node);

/// The same, but a value keeps its lines, and is cut only after so many bytes.
[[nodiscard]] std::string textUpTo(const Node& node, std::size_t longest);

/// One item of non-tensor data on one printable line, cut at a generous length.
[[nodiscard]] std::string oneLineText(const Json& item);

/// A node that has no numbers to draw, in words. Printable lines, cut at a generous length.
[[nodiscard]] std::string fullText(const Node& node);

/// A leaf's dtype, or else the kind of node.
[[nodiscard]] std::string_view typeText(const Node& node);
/// "[1000, 4]", or "[4, *, *]" for a jagged leaf; empty if the node has none.
[[nodiscard]] std::string shapeText(const Node& node);

}  // namespace tdscope
