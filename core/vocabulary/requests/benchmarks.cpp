#include "core/vocabulary/requests/benchmarks.h"

#include <algorithm>

#include "core/base/text.h"

namespace tdscope {

bool BenchmarkCases::includes(std::string_view name) const {
  if (!group.empty() && name.substr(0, name.find('/')) != group) return false;
  const std::vector<std::string_view> words = split(filter, ' ');
  return std::ranges::all_of(words, [&](std::string_view word) { return name.find(word) != std::string_view::npos; });
}

}  // namespace tdscope
