#include "core/vocabulary/results/benchmark_results.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace tdscope {
namespace {

/// In three digits, with the first of `units` for a value below 1,000 and each next for 1,000 times as much.
std::string inThousands(double value, const std::array<const char*, 4>& units) {
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
  int decimals = 0;
  if (value < 99.95) decimals = 1;
  if (value < 9.995) decimals = 2;
  return fmt::format("{:.{}f}{}", value, decimals, units[unit]);
}

}  // namespace

double CaseResult::meanSeconds() const {
  return std::reduce(seconds.begin(), seconds.end()) / static_cast<double>(seconds.size());
}

std::optional<double> CaseResult::spread() const {
  if (seconds.size() < 2) return std::nullopt;
  const double mean = meanSeconds();
  double squares = 0;
  for (const double each : seconds) squares += (each / mean - 1) * (each / mean - 1);
  return std::sqrt(squares / static_cast<double>(seconds.size() - 1));
}

const CaseResult* BenchmarkRun::find(std::string_view name) const {
  // From the end, where the repetitions of a case that is being added are.
  const auto found =
      std::find_if(cases.rbegin(), cases.rend(), [&](const CaseResult& each) { return each.name == name; });
  return found != cases.rend() ? &*found : nullptr;
}

void BenchmarkRun::add(CaseResult result) {
  const CaseResult* found = find(result.name);
  if (found == nullptr) {
    cases.push_back(std::move(result));
    return;
  }
  CaseResult& known = cases[static_cast<std::size_t>(found - cases.data())];
  known.seconds.insert(known.seconds.end(), result.seconds.begin(), result.seconds.end());
  known.maxSeconds = std::max(known.maxSeconds, result.maxSeconds);
  if (!result.note.empty()) known.note = std::move(result.note);
}

std::string formatSeconds(double seconds) { return inThousands(seconds * 1e9, {" ns", " µs", " ms", " s"}); }

std::string formatRate(double perSecond) { return inThousands(perSecond, {"", " K", " M", " G"}); }

}  // namespace tdscope
