#pragma once
#include <cstdint>

namespace tdscope {

/// How large a leaf's values are. The first two are of the finite ones.
struct Magnitudes {
  double norm = 0;
  double largest = 0;  ///< Of |x|.
  std::int64_t nan = 0;
  std::int64_t inf = 0;
};

}  // namespace tdscope
