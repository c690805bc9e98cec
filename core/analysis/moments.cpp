#include "core/analysis/moments.h"

#include <algorithm>

namespace tdscope {
namespace {

double scaleOfSums(const Moments& moments) { return Moments::scaleFor(moments.min.rounded, moments.max.rounded); }

struct ScaledSums {
  double count = 0;
  DoubleDouble sum;
  DoubleDouble squaredDeviations;
};

/// What underflows on the way to a smaller scale is too small to matter beside the values that called for that scale.
ScaledSums sumsAtScale(const Moments& moments, double scale) {
  const auto count = static_cast<double>(moments.finite);
  const double ownScale = scaleOfSums(moments);
  if (ownScale == scale) return {count, moments.sum, moments.squaredDeviations};
  const double ratio = scale / ownScale;
  return {count, moments.sum.scaled(ratio), moments.squaredDeviations.scaled(ratio).scaled(ratio)};
}

}  // namespace

double Moments::scaleFor(double min, double max) {
  // merge() squares a value times two counts of up to 2^60 each, which these bounds leave room for.
  const double largest = std::max(-min, max);
  if (largest > 0x1p320) return 0x1p-680;
  return largest < 0x1p-320 ? 0x1p680 : 1;
}

Moments Moments::ofConstant(double value, std::int64_t count) {
  return {.finite = count,
          .zeros = value == 0 ? count : 0,
          .min = {value},
          .max = {value},
          .sum = DoubleDouble::productOf(value * scaleFor(value, value), static_cast<double>(count))};
}

Moments Moments::ofRun(const RunSums& run) {
  if (run.count == 0) return {};
  Moments moments{.finite = run.count, .zeros = run.zeros, .min = run.min, .max = run.max};
  const auto count = static_cast<double>(run.count);
  const double scale = scaleOfSums(moments);
  if (run.min == run.max) {
    moments.sum = run.min.scaled(scale) * count;
    return moments;
  }
  const double ratio = scale / run.scale;
  const DoubleDouble allDistances = DoubleDouble::sumOf(run.sum * ratio, run.sumRemainder * ratio);
  const double distances = allDistances.rounded;
  moments.sum = run.pivot.scaled(ratio) * count + allDistances;
  const DoubleDouble deviations =
      DoubleDouble{run.squares * ratio * ratio} - DoubleDouble::productOf(distances, distances) / DoubleDouble{count};
  if (deviations.rounded > 0) moments.squaredDeviations = deviations;
  return moments;
}

void Moments::merge(const Moments& other) {
  nan += other.nan;
  inf += other.inf;
  if (other.finite == 0) return;
  const DoubleDouble lowest = std::min(min, other.min);
  const DoubleDouble highest = std::max(max, other.max);
  if (finite == 0) {
    sum = other.sum;
    squaredDeviations = other.squaredDeviations;
  } else {
    const double scale = scaleFor(lowest.rounded, highest.rounded);
    const ScaledSums a = sumsAtScale(*this, scale);
    const ScaledSums b = sumsAtScale(other, scale);
    // The gap between the two means, times both counts. Dividing first would round away the gap of integers near 2^63.
    const DoubleDouble gap = b.sum * a.count - a.sum * b.count;
    const DoubleDouble between = gap * gap / (DoubleDouble::productOf(a.count, b.count) * (a.count + b.count));
    sum = a.sum + b.sum;
    squaredDeviations = a.squaredDeviations + b.squaredDeviations + between;
  }
  finite += other.finite;
  zeros += other.zeros;
  min = lowest;
  max = highest;
}

double Moments::mean() const {
  const double scaledMean = (sum / DoubleDouble::ofInteger(finite)).rounded;
  return std::clamp(scaledMean / scaleOfSums(*this), min.rounded, max.rounded);
}

double Moments::standardDeviation() const {
  if (min == max) return 0;
  return (squaredDeviations / DoubleDouble::ofInteger(finite)).squareRoot() / scaleOfSums(*this);
}

}  // namespace tdscope
