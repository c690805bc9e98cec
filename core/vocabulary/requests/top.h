#pragma once
#include <algorithm>
#include <string>
#include <vector>

#include "core/vocabulary/requests/find.h"
#include "core/vocabulary/tensors/scalar.h"
#include "core/vocabulary/tensors/shape.h"

namespace tdscope {

inline constexpr std::int64_t kMostRankedRows = 1'000'000;

struct RankedRow {
  Shape row;  ///< Where it is stored.
  Scalar value;
  Shape element;  ///< The index of the value within the row. Empty if the row has only one, or all count, as in a sum.
  ShownCells cells;
};

struct Ranking {
  std::vector<RankedRow> rows;
  bool isOfTimeline = false;  ///< As in FoundRows.
  Shape batchSize;            ///< Likewise.

  [[nodiscard]] bool isValid() const {
    return std::ranges::all_of(rows, [&](const RankedRow& each) { return ravel(each.row, batchSize).has_value(); });
  }
};

/// The filled rows in which an expression is highest, best first. A row of several values counts by its best, NaN comes
/// before any number, and of equal rows the one that is stored first.
struct TopRequest {
  using Answer = Ranking;

  std::string expression;
  std::int64_t count = 10;
  bool lowest = false;
  std::vector<std::string> shown;
};

}  // namespace tdscope
