#pragma once
#include <functional>
#include <optional>

#include "core/analysis/density.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// One column of a selection's matrix.
struct ColumnChoice {
  Selection selection;
  std::int64_t column = 0;

  bool operator==(const ColumnChoice&) const = default;
};

struct ScatterRequest {
  ColumnChoice x;
  ColumnChoice y;
  std::optional<std::pair<ValueRange, ValueRange>> window;  ///< By default all finite pairs, less far outliers.
  std::int64_t width = 1;                                   ///< In cells.
  std::int64_t height = 1;
};

struct ScatterAnswer {
  Density density;
  std::pair<ValueRange, ValueRange> everything;  ///< Outliers included.
  bool isSample = false;
};

// These block, and throw Error and Cancelled.

/// Where it takes a long scan, `draft` is first given a quick answer.
[[nodiscard]] ScatterAnswer queryScatter(const Dataset& dataset, const ScatterRequest& request, const Job& job,
                                         const std::function<void(ScatterAnswer)>& draft = {});
[[nodiscard]] Density::Point queryPair(const Dataset& dataset, const ScatterRequest& request, std::int64_t position);

/// A leaf whose columns can be paired with those of another.
struct ColumnSource {
  Key key;
  Shape columnShape;
};
/// The first `most` leaves that run along the dataset's rows. Touches no disk.
[[nodiscard]] std::vector<ColumnSource> listColumnSources(const Dataset& dataset, std::size_t most);

}  // namespace tdscope
