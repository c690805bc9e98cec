#include "core/vocabulary/requests/grid.h"

#include "core/vocabulary/validation.h"

namespace tdscope {

bool GridAnswer::isValid() const { return areCounts({firstRow, firstColumn}); }

bool ShadedGrid::isValid() const { return !range || !(range->high < range->low); }

bool GridRequest::isValid() const {
  return allWithin(1, kLongestScreenSide, {mostHeight, mostWidth}) && columnLimit > 0 &&
         allWithin(1, kLongestAverageWindow, {averageWindow});
}

bool Plane::isValid() const { return down != across && std::max(down, across) < at.size(); }

}  // namespace tdscope
