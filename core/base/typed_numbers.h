#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

namespace tdscope {

// Numbers as people type them into an option or a field: 1500, 1_500, 1,500, 1.5e3, 1.5k, 2M, 1G or 50%, in any letter
// case and whatever the locale. These throw Error for anything else, calling the text `what`.

/// It is exact, and must come to an integer.
[[nodiscard]] std::int64_t parseTypedInteger(std::string_view text, std::string_view what);
/// Finite, and not negative.
[[nodiscard]] double parseAmount(std::string_view text, std::string_view what);
/// Those, parted by commas or spaces, and maybe in brackets.
[[nodiscard]] std::vector<double> parseAmounts(std::string_view text, std::string_view what);

}  // namespace tdscope
