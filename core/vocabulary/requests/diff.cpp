#include "core/vocabulary/requests/diff.h"

#include <fmt/format.h>

#include <array>

#include "core/base/text.h"

namespace tdscope {

std::string_view changeWord(Change change) {
  constexpr std::array kWords{"added", "removed", "shape", "dtype", "values", "unreadable", "attributes", "names"};
  return kWords[static_cast<std::size_t>(change)];
}

std::string describeDifference(const Difference& difference) {
  if (difference.change != Change::Values || !difference.detail.empty()) return difference.detail;
  return fmt::format("{}, by up to {:.6g}, first at {}", formatCount(difference.count, "value", "values"),
                     difference.largest, formatShape(difference.first));
}

}  // namespace tdscope
