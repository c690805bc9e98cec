#include "core/vocabulary/requests/sharing.h"

#include <cmath>

#include "core/vocabulary/validation.h"

namespace tdscope {

bool HeldTensor::isValid() const {
  if (byteStrides.size() != shape.size() || shape.size() > kMaxRank) return false;
  constexpr auto kMostReach = static_cast<double>(kMaxTensorBytes);
  double reach = 0;
  for (std::size_t i = 0; i < shape.size(); ++i)
    reach += std::abs(static_cast<double>(byteStrides[i])) * static_cast<double>(shape[i]);
  return reach <= kMostReach && areCounts({itemBytes, static_cast<std::int64_t>(address)});
}

}  // namespace tdscope
