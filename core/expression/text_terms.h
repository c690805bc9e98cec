#pragma once
#include <string>
#include <vector>

#include "core/expression/term.h"

namespace tdscope {

// Text is in memory already, so these are worked out at once. An item that is no string counts as its JSON.

[[nodiscard]] Term termOfText(std::string text);
/// Both are text.
[[nodiscard]] Term textEquals(const Term& a, const Term& b);
[[nodiscard]] Term textContains(const Term& text, const Term& part);
[[nodiscard]] Term textIsAmong(const Term& text, std::vector<std::string> choices);
/// In characters, or of a list in items.
[[nodiscard]] Term textLength(const Term& text);

}  // namespace tdscope
