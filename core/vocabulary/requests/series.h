#pragma once
#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/vocabulary/handle.h"
#include "core/vocabulary/results/magnitudes.h"
#include "core/vocabulary/tensors/key.h"

namespace tdscope {

inline constexpr std::size_t kMostCheckpoints = 1000;

struct SeriesStep {
  std::size_t place = 0;             ///< Among the checkpoints as they were given.
  std::string name;                  ///< The part of its path that tells it from the others.
  std::optional<std::int64_t> step;  ///< The number in that name.
};

/// One leaf of one checkpoint.
struct SeriesCell {
  std::optional<Magnitudes> magnitudes;  ///< Empty if the checkpoint lacks it, or it cannot be read.
  std::optional<double> change;  ///< ‖b − a‖ / ‖a‖ from the checkpoint before, where they can be compared.
  std::optional<double> drift;   ///< The same from the first checkpoint that has it in this shape.
  std::string problem;           ///< Why either is missing, but for the first checkpoint's change.
  Key key;                       ///< What this checkpoint calls it, if that is not the layer's key.
};

struct SeriesLayer {
  Key key;
  std::string parameter;   ///< For an optimizer's state: the parameter that it belongs to, if that can be told.
  bool isGuessed = false;  ///< That was told by order and shape.
  std::vector<SeriesCell> cells;
  bool isAuxiliary = false;  ///< An optimizer's state, or counters. They change far more than weights do.

  /// "encoder.weight (exp_avg)" for an optimizer's state, and else the key.
  [[nodiscard]] std::string label() const;
  /// The place of its greatest change, which NaN is. Empty if it has none.
  [[nodiscard]] std::optional<std::size_t> greatestChange() const;
  /// Its greatest drift, which NaN is. Empty if it has none.
  [[nodiscard]] std::optional<double> greatestDrift() const;
  /// Layers are listed by this, the highest first: a slow drift counts as much as one jump of that size.
  [[nodiscard]] double rank() const;
};

struct Series {
  std::vector<SeriesStep> steps;  ///< In order. Each layer has a cell for each.
  std::vector<SeriesLayer> layers;
  std::vector<std::size_t> unrelated;  ///< The places of those that share no key with the others, and so are left out.

  [[nodiscard]] bool isValid() const {
    return std::ranges::all_of(steps,
                               [&](const SeriesStep& step) { return step.place < steps.size() + unrelated.size(); }) &&
           std::ranges::all_of(unrelated, [&](std::size_t place) { return place < steps.size() + unrelated.size(); }) &&
           std::ranges::all_of(layers, [&](const SeriesLayer& layer) { return layer.cells.size() == steps.size(); });
  }
};

/// Follows each leaf through checkpoints, which are put in order by the numbers in their paths.
struct SeriesRequest {
  using Answer = Series;

  std::vector<Handle> checkpoints;
};

/// For sorting by the size of a change, with NaN as the greatest.
[[nodiscard]] double orderOfChange(std::optional<double> change);

}  // namespace tdscope
