#pragma once
#include <string_view>

#include "core/base/job.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// The most rows that are ever listed or saved.
inline constexpr std::int64_t kMostFoundRows = 10'000'000;

struct FoundRows {
  std::int64_t count = 0;
  Shape batchSize;                      ///< Of the rows that were searched.
  std::vector<std::int64_t> positions;  ///< In C order within that, ascending as stored.

  /// The positions as batch indices.
  [[nodiscard]] std::vector<Shape> rows() const;
};

/// The filled rows in which any element of the expression is true; the first `limit` are listed. Blocks, and throws
/// Error and Cancelled.
[[nodiscard]] FoundRows findRows(const Dataset& dataset, std::string_view expression, std::int64_t limit,
                                 const Job& job = {});

}  // namespace tdscope
