#pragma once
#include "core/dict/tensor_dict.h"

namespace tdscope {

// The same leaves under other keys.

/// "a.b.c" becomes "c" in "b" in "a". A name stays as it is where a part of it is empty or is another entry's name.
[[nodiscard]] TensorDict groupDottedNames(const TensorDict& dict, char separator = '.');

/// One level, with each key's names joined by dots. Throws Error if two keys would be the same.
[[nodiscard]] TensorDict withDottedNames(const TensorDict& dict);

/// Each tensorclass as a plain dict of its fields.
[[nodiscard]] TensorDict withoutClasses(const TensorDict& dict);

}  // namespace tdscope
