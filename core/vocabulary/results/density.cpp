#include "core/vocabulary/results/density.h"

#include "core/vocabulary/validation.h"

namespace tdscope {

bool Density::isValid() const {
  return allWithin(1, kLongestScreenSide, {width, height}) && fillsRectangle(counts.size(), height, width);
}

}  // namespace tdscope
