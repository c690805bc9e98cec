#pragma once
#include <optional>
#include <string_view>

#include "core/dict/tensor_dict.h"

namespace tdscope {

// Finding the parts of a step by their usual names.

/// The first of several keys, which are parted by spaces, that `dict` has. Empty if it has none.
[[nodiscard]] Key firstKeyOf(const Node& dict, std::string_view keys);
/// Each of them that it has.
[[nodiscard]] std::vector<Key> eachKeyOf(const Node& dict, std::string_view keys);

/// How many steps a dict has rewards or actions for; empty if it has neither.
[[nodiscard]] std::optional<std::int64_t> stepsInGroup(const Node& group);

/// What precedes the number at the end of a name; empty if there is no such number.
[[nodiscard]] std::optional<std::string_view> beforeNumber(std::string_view name);

}  // namespace tdscope
