#include "core/vocabulary/requests/opening.h"

#include <algorithm>

#include "core/vocabulary/validation.h"

namespace tdscope {

bool DatasetFacts::isValid() const {
  if (batchSize.empty()) return !rows.filledRows && rows.oldestRow == 0;
  return allWithin(0, batchSize[0], {rows.filledRows.value_or(0), rows.oldestRow});
}

bool Growth::isValid() const { return areCounts({newSteps.value_or(0), readRows}); }

bool LiveState::isValid() const {
  return std::ranges::all_of(marks,
                             [](const WriteMark& mark) {
                               return areCounts({mark.filledRows, mark.oldestRow});
                             }) &&
         std::ranges::all_of(rowsSinceNan, [](const auto& each) { return areCounts({each.second}); });
}

}  // namespace tdscope
