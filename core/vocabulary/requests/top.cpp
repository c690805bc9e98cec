#include "core/vocabulary/requests/top.h"

#include <algorithm>

namespace tdscope {

bool Ranking::isValid() const {
  return std::ranges::all_of(rows, [&](const RankedRow& each) { return ravel(each.row, batchSize).has_value(); });
}

}  // namespace tdscope
