#include "core/benchmarks/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "core/base/text.h"
#include "core/benchmarks/reference_table.h"

namespace tdscope {
namespace {

/// Whether the change would not count without the change in the machine's own speed between the two runs.
bool machineExplains(double change, const CaseResult& result, const CaseResult& baseline) {
  if (!result.yardstickSeconds || !baseline.yardstickSeconds) return false;
  const double machineChange = std::abs(std::log(*result.yardstickSeconds / *baseline.yardstickSeconds));
  return std::abs(std::log1p(change)) - machineChange < std::log1p(kNotableChange);
}

ComparedCase compare(const CaseResult& result, const CaseResult* baseline) {
  ComparedCase compared{result};
  if (baseline == nullptr) return compared;
  if (!baseline->ran()) {
    if (result.note.empty()) compared.result.note = "baseline: " + baseline->note;
    return compared;
  }
  compared.baselineOps = baseline->opsPerSecond();
  if (!result.ran()) return compared;
  const double change = result.opsPerSecond() / baseline->opsPerSecond() - 1;
  compared.change = change;
  if (result.spread() || baseline->spread())
    compared.noise = 2 * std::hypot(result.spread().value_or(0), baseline->spread().value_or(0));
  if (std::abs(change) < kNotableChange) {
    compared.verdict = Verdict::Unchanged;
  } else if (std::abs(std::log1p(change)) < compared.noise.value_or(0) || machineExplains(change, result, *baseline)) {
    compared.verdict = Verdict::WithinNoise;
  } else {
    compared.verdict = change > 0 ? Verdict::Improved : Verdict::Worsened;
  }
  return compared;
}

void markIfDifferentWork(ComparedCase& compared) {
  const std::string_view difference = workOnlyPythonDoes(compared.result.name);
  if (difference.empty() || !compared.change) return;
  compared.verdict = Verdict::DifferentWork;
  compared.result.note = difference;
}

}  // namespace

Comparison Comparison::of(const BenchmarkRun& run, const BenchmarkRun& baseline) {
  std::unordered_map<std::string_view, const CaseResult*> before;
  for (const CaseResult& result : baseline.cases) before[result.name] = &result;
  Comparison comparison{.baselineTitle = baseline.cases.empty() ? "" : baseline.title};
  for (const CaseResult& result : run.cases) comparison.cases.push_back(compare(result, before[result.name]));
  if (run.isPython != baseline.isPython) {
    for (ComparedCase& compared : comparison.cases) markIfDifferentWork(compared);
  }
  return comparison;
}

std::int64_t Comparison::count(Verdict verdict) const {
  return std::ranges::count(cases, verdict, &ComparedCase::verdict);
}

std::optional<double> Comparison::meanRatio() const {
  double logs = 0;
  double compared = 0;
  for (const ComparedCase& each : cases) {
    if (!each.change || each.verdict == Verdict::DifferentWork) continue;
    logs += std::log1p(*each.change);
    ++compared;
  }
  return compared > 0 ? std::optional(std::exp(logs / compared)) : std::nullopt;
}

std::string Comparison::meanSentence() const {
  const std::optional<double> ratio = meanRatio();
  if (!ratio) return {};
  std::string sentence = fmt::format("Geometric mean: {} against {}", formatChange(*ratio - 1), baselineTitle);
  if (const std::int64_t leftOut = count(Verdict::DifferentWork); leftOut > 0)
    sentence += fmt::format(", leaving out {} of different work", formatCount(leftOut, "case", "cases"));
  return sentence;
}

std::string Comparison::headline() const {
  const std::int64_t noisy = count(Verdict::WithinNoise);
  return fmt::format("Total: {}, Improved: {}, Worsened: {}{}", cases.size(), count(Verdict::Improved),
                     count(Verdict::Worsened), noisy > 0 ? fmt::format(", Within noise: {}", noisy) : "");
}

std::string formatChange(double change) {
  return change < 1 ? fmt::format("{:+.2f}%", 100 * change) : fmt::format("{:.{}f}x", change + 1, change < 99 ? 1 : 0);
}

std::string_view verdictWord(Verdict verdict) {
  constexpr std::array kWords{"", "unchanged", "improved", "worsened", "within noise", "different work"};
  return kWords[static_cast<std::size_t>(verdict)];
}

}  // namespace tdscope
