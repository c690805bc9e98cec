#pragma once
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/base/range.h"
#include "core/serial/encoding.h"
#include "core/vocabulary/validation.h"

namespace tdscope {

/// All that a pixel needs to know of the values under it, so that no spike and no NaN can hide.
struct Extremes {
  double min = std::numeric_limits<double>::infinity();  ///< Of the finite values.
  double max = -std::numeric_limits<double>::infinity();
  bool hasNan = false;
  bool hasInfinity = false;

  [[nodiscard]] bool hasFinite() const { return min <= max; }

  void add(double value) {
    if (std::isfinite(value)) {
      min = value < min ? value : min;
      max = value > max ? value : max;
    } else if (std::isnan(value)) {
      hasNan = true;
    } else {
      hasInfinity = true;
    }
  }
  void merge(const Extremes& other) {
    min = other.min < min ? other.min : min;
    max = other.max > max ? other.max : max;
    hasNan = hasNan || other.hasNan;
    hasInfinity = hasInfinity || other.hasInfinity;
  }
  bool operator==(const Extremes&) const = default;
};

[[nodiscard]] Extremes overallOf(std::span<const Extremes> cells);

/// A matrix cut into cells of rowStep by columnStep values. The last cell each way may hold fewer.
struct ExtremesGrid {
  std::int64_t rowStep = 1;
  std::int64_t columnStep = 1;
  std::int64_t height = 0;
  std::int64_t width = 0;
  std::vector<Extremes> cells;

  /// With no value in any cell.
  [[nodiscard]] static ExtremesGrid empty(std::int64_t rowStep, std::int64_t columnStep, std::int64_t height,
                                          std::int64_t width);

  [[nodiscard]] const Extremes& at(std::int64_t row, std::int64_t column) const {
    return cells[static_cast<std::size_t>(row * width + column)];
  }
  /// The cells in the given ranges, joined `rowFactor` by `columnFactor` at a time.
  [[nodiscard]] ExtremesGrid coarsened(Range rows, Range columns, std::int64_t rowFactor,
                                       std::int64_t columnFactor) const;
  [[nodiscard]] Extremes overall() const { return overallOf(cells); }
  [[nodiscard]] bool isValid() const {
    return fillsRectangle(cells.size(), height, width) && rowStep > 0 && columnStep > 0 &&
           allWithin(0, 4 * kMaxTensorBytes / rowStep, {height}) &&
           allWithin(0, 4 * kMaxTensorBytes / columnStep, {width}) && (height == 0) == (width == 0);
  }
};

/// Cells are much of what crosses a link, so they are laid out to compress well: all first bytes, then all second ones,
/// and so on. Exponents then lie together, and so do the zeros of a float32.
template <>
struct Encoding<std::vector<Extremes>> {
  static void write(ArchiveWriter& writer, const std::vector<Extremes>& cells);
  static void read(ArchiveReader& reader, std::vector<Extremes>& cells);
};

}  // namespace tdscope
