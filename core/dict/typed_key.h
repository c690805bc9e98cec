#pragma once
#include <optional>
#include <string_view>

#include "core/dict/tensor_dict.h"

namespace tdscope {

/// The key that a user means. It is parseKey()'s if that exists under `root`. Otherwise it may be written as in Python:
/// `("next", "reward")`, `['next', 'reward']` or `next.reward`. The key need not exist. Throws Error as parseKey()
/// does.
[[nodiscard]] Key findTypedKey(const Node& root, std::string_view text);

/// The names in a Python tuple or list of strings; empty for any other text.
[[nodiscard]] std::optional<Key> parsePythonKey(std::string_view text);

}  // namespace tdscope
