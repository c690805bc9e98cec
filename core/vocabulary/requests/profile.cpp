#include "core/vocabulary/requests/profile.h"

#include "core/base/text.h"

namespace tdscope {

std::vector<double> parseQuantiles(std::string_view text) {
  std::vector<double> fractions;
  if (trim(text).empty()) return fractions;
  for (const std::string_view item : split(text, ',')) fractions.push_back(parseAmount(trim(item), "a quantile"));
  return fractions;
}

}  // namespace tdscope
