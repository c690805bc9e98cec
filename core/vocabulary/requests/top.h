#pragma once
#include <string>
#include <vector>

#include "core/vocabulary/scalar.h"
#include "core/vocabulary/shape.h"

namespace tdscope {

inline constexpr std::int64_t kMostRankedRows = 1'000'000;

struct RankedRow {
  Shape row;  ///< Where it is stored.
  Scalar value;
};

/// The filled rows in which an expression is highest, best first. A row of several values counts by its best, NaN comes
/// before any number, and of equal rows the one that is stored first.
struct TopRequest {
  using Answer = std::vector<RankedRow>;

  std::string expression;
  std::int64_t count = 10;
  bool lowest = false;
};

}  // namespace tdscope
