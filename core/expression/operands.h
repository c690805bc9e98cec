#pragma once
#include "core/expression/evaluated.h"

namespace tdscope {

/// Whether evaluatedAt() has something at that key: an entry, or one in each member of a lazy stack.
[[nodiscard]] bool isOperand(const Node& root, const Key& key);

/// A key as an expression sees it: a tensor, a jagged leaf, text, or what the members of a lazy stack have there. If
/// `batchSize` is empty, it becomes the key's first dimension. Throws Error for any other entry.
[[nodiscard]] Evaluated evaluatedAt(const Node& root, const Key& key, Shape& batchSize);

}  // namespace tdscope
