#pragma once
#include <string>
#include <vector>

#include "core/vocabulary/shape.h"

namespace tdscope {

/// The most rows that are ever listed or saved.
inline constexpr std::int64_t kMostFoundRows = 10'000'000;

struct FoundRows {
  std::int64_t count = 0;
  Shape batchSize;                      ///< Of the rows that were searched.
  std::vector<std::int64_t> positions;  ///< In C order within that, ascending as stored.
  bool isOfTimeline = false;            ///< The rows are those of the dataset's steps, laid out as one timeline.

  /// The positions as batch indices.
  [[nodiscard]] std::vector<Shape> rows() const;
};

/// The filled rows in which any element of the expression is true; the first `limit` are listed.
struct FindRequest {
  using Answer = FoundRows;

  std::string expression;
  std::int64_t limit = 0;
};

struct SavedRows {
  std::vector<std::string> warnings;  ///< Of all that the copy drops or changes.
  bool hasFindings = false;           ///< An entry was left out, or the source changed meanwhile.
};

/// Saves the listed rows as a memmap folder, .tdz, .safetensors or .zarr.
struct SaveFoundRequest {
  using Answer = SavedRows;

  FoundRows found;
  std::string destination;
  bool someWillDo = false;  ///< Otherwise it is refused if more rows were found than listed.
};

}  // namespace tdscope
