#include "core/tensor/reading/scan_cut.h"

#include <algorithm>

namespace tdscope {

ScanCut ScanCut::evenly(Ranges stored, std::int64_t count, std::int64_t each, std::int64_t bytesEach) {
  ScanCut cut{std::move(stored), {0}, std::max<std::int64_t>(bytesEach, 1)};
  each = std::max<std::int64_t>(each, 1);
  std::int64_t room = each;
  for (Range range : cut.stored) {
    for (; range.size() > room; room = each) cut.partStarts.push_back(range.begin += room);
    room -= range.size();
  }
  cut.partStarts.push_back(count);
  return cut;
}

double ScanCut::bytesOf(Range parts) const {
  std::int64_t count = 0;
  forEachWithin(stored, positionsOf(parts), [&](Range range) { count += range.size(); });
  return static_cast<double>(count) * static_cast<double>(bytesEach);
}

}  // namespace tdscope
