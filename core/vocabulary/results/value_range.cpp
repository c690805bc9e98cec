#include "core/vocabulary/results/value_range.h"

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
