#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace tdscope {

class Error;

/// The names from the root to a node. The root's key is empty.
using Key = std::vector<std::string>;

/// Takes `next/observation`, or a JSON list such as `["a/b","c"]`. Throws Error.
[[nodiscard]] Key parseKey(std::string_view text);
/// One printable line that parseKey() reads back: the slash form wherever that is unambiguous.
[[nodiscard]] std::string formatKey(const Key& key);
/// As Python writes it: a string, or a tuple of them.
[[nodiscard]] std::string pythonKey(const Key& key);

[[nodiscard]] Key childKey(Key parent, std::string name);
[[nodiscard]] Key joinKeys(Key parent, const Key& rest);
[[nodiscard]] bool isWithin(const Key& key, const Key& ancestor);

/// The same error, about its key under `name`.
[[nodiscard]] Error underName(const Error& error, const std::string& name);

}  // namespace tdscope
