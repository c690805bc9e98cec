#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "core/vocabulary/tensors/key.h"

namespace tdscope {

// For a front end that writes expressions, or takes several in one field.

[[nodiscard]] std::string keyInExpression(const Key& key);
[[nodiscard]] std::string textInExpression(std::string_view text);
/// Cut at the commas that lie outside all brackets and quotes.
[[nodiscard]] std::vector<std::string> splitExpressions(std::string_view list);

}  // namespace tdscope
