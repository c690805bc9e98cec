#pragma once
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/opening.h"

namespace tdscope {

// Telling which rows of a buffer another process has written since an earlier poll. A writer fills a batch one leaf
// after another, so a poll may catch rows that are not finished. If the newest of them still holds the same values
// later, they were. These read one row, and throw Error.

/// `earlier`, with a mark of the dataset as it is now before it, and no more than two in all. There are none if its
/// leaves lie in no files, or the order of its rows is unknown.
[[nodiscard]] std::vector<WriteMark> withWriteMark(const Dataset& dataset, std::vector<WriteMark> earlier);

/// Rows are counted from the oldest.
struct RowsSince {
  std::int64_t dropped = 0;  ///< Of the oldest, since the last mark.
  std::int64_t added = 0;
  std::int64_t settled = 0;  ///< How many are as they were when a mark was made.
};

/// Empty if nothing is known to be unchanged, as when the data was replaced or the writer has gone all the way round.
[[nodiscard]] std::optional<RowsSince> rowsSince(const Dataset& dataset, const std::vector<WriteMark>& marks);

/// The filled ones, or all.
[[nodiscard]] std::int64_t filledRowsOf(const Dataset& dataset);

}  // namespace tdscope
