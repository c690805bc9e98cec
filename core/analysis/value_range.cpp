#include "core/analysis/value_range.h"

#include <algorithm>

#include "core/tensor/convert.h"
#include "core/tensor/region_reader.h"

namespace tdscope {
namespace {

void dropNonFinite(std::vector<double>& values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
}

double nthSmallest(std::vector<double>& values, std::size_t place) {
  std::nth_element(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(place), values.end());
  return values[place];
}

}  // namespace

std::optional<ValueRange> usualRange(std::vector<double> values) {
  constexpr std::size_t kFewestToJudge = 16;
  constexpr double kFenceWidths = 8;
  dropNonFinite(values);
  if (values.empty()) return std::nullopt;
  // Where nearly all values are the same, as in a sparse reward, the middle grows until it has a width.
  std::size_t trimmed = values.size() < kFewestToJudge ? 0 : std::max<std::size_t>(1, values.size() / 200);
  ValueRange middle;
  for (;; trimmed /= 2) {
    middle = {nthSmallest(values, trimmed), nthSmallest(values, values.size() - 1 - trimmed)};
    if (middle.low < middle.high || trimmed == 0) break;
  }
  const double reach = kFenceWidths * (middle.high - middle.low);
  const ValueRange fence{middle.low - reach, middle.high + reach};
  ValueRange usual = middle;
  for (const double value : values) {
    if (fence.holds(value)) usual = usual.joined({value, value});
  }
  return usual;
}

std::optional<ValueRange> usualRange(std::span<const Extremes> cells) {
  std::vector<double> ends;
  for (const Extremes& cell : cells) {
    ends.push_back(cell.min);
    if (cell.min < cell.max) ends.push_back(cell.max);
  }
  return usualRange(std::move(ends));
}

std::vector<double> sampleValues(const Tensor& tensor, std::int64_t runs, const Job& job) {
  const std::int64_t count = tensor.elementCount();
  const bool isWhole = count <= runs * kSampleRunLength;
  // A compressed stream would have to be unpacked to its end.
  const std::int64_t spacing = isWhole || tensor.source()->prefersOrder() ? kSampleRunLength : count / runs;
  std::vector<double> values(static_cast<std::size_t>(std::min(count, runs * kSampleRunLength)));
  RegionReader reader(tensor);
  for (std::int64_t run = 0; run * kSampleRunLength < std::ssize(values); ++run) {
    job.checkpoint();
    // Each run starts at another place in its stretch, or all might fall on the same corner of a picture.
    constexpr std::int64_t kScatter = 2'654'435'761;
    const std::int64_t start = run * spacing + run * kScatter % (spacing - kSampleRunLength + 1);
    const Range positions{start, std::min(start + kSampleRunLength, count)};
    toReals(tensor.dtype(), reader.view(positions), values.data() + run * kSampleRunLength, positions.size());
  }
  reader.verify();
  return values;
}

std::vector<double> quantilesOf(std::vector<double> values, std::span<const double> fractions) {
  dropNonFinite(values);
  std::vector<double> quantiles;
  if (values.empty()) return quantiles;
  for (const double fraction : fractions) {
    const double place = fraction * static_cast<double>(values.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    const double low = nthSmallest(values, below);
    const auto above = std::min_element(values.begin() + static_cast<std::ptrdiff_t>(below) + 1, values.end());
    quantiles.push_back(above == values.end() ? low : std::lerp(low, *above, place - std::floor(place)));
  }
  return quantiles;
}

}  // namespace tdscope
