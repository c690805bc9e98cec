#pragma once
#include <optional>
#include <utility>

#include "core/vocabulary/results/density.h"
#include "core/vocabulary/selection.h"
#include "core/vocabulary/validation.h"

namespace tdscope {

/// One column of a selection's matrix.
struct ColumnChoice {
  Selection selection;
  std::int64_t column = 0;

  bool operator==(const ColumnChoice&) const = default;
};

struct ScatterAnswer {
  Density density;
  std::pair<ValueRange, ValueRange> everything;  ///< Outliers included.
  bool isSample = false;
};

struct ScatterRequest {
  using Answer = ScatterAnswer;
  using Draft = ScatterAnswer;

  ColumnChoice x;
  ColumnChoice y;
  std::optional<std::pair<ValueRange, ValueRange>> window;  ///< By default all finite pairs, less far outliers.
  std::int64_t width = 1;                                   ///< In cells.
  std::int64_t height = 1;

  [[nodiscard]] bool isValid() const { return allWithin(1, 4096, {width, height}); }
};

/// The point at one position of two columns.
struct PairRequest {
  using Answer = Density::Point;

  ColumnChoice x;
  ColumnChoice y;
  std::int64_t position = 0;
};

}  // namespace tdscope
