#pragma once
#include <string_view>
#include <vector>

#include "core/dict/tensor_dict.h"

namespace tdscope {

// The same leaves under other keys: no value is copied or cast. On a lazy stack each applies to every member. All throw
// Error, naming the key, and then leave their dict as it was. Those that return a dict work on a locked one too.

enum class IfAbsent : std::uint8_t { Throw, Ignore };

/// Only the given keys, and what is under them, in the dict's own order.
[[nodiscard]] TensorDict select(const TensorDict& dict, const std::vector<Key>& keys,
                                IfAbsent ifAbsent = IfAbsent::Throw);
/// Keys that are absent are ignored.
[[nodiscard]] TensorDict exclude(const TensorDict& dict, const std::vector<Key>& keys);

/// Replaces whatever is at `to`.
void rename(TensorDict& dict, const Key& from, const Key& to);
/// Sets each entry of `other`. Where both have a dict, the two are merged.
void update(TensorDict& dict, const TensorDict& other);

/// One level of leaves, named by their joined keys. Two that would get one name are an error.
[[nodiscard]] TensorDict flattenKeys(const TensorDict& dict, std::string_view separator = ".");
[[nodiscard]] TensorDict unflattenKeys(const TensorDict& dict, std::string_view separator = ".");

}  // namespace tdscope
