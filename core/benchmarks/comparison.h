#pragma once
#include "core/vocabulary/results/benchmark_results.h"

namespace tdscope {

/// A change in the rate of at least this share, either way, counts.
inline constexpr double kNotableChange = 0.05;

enum class Verdict : std::uint8_t {
  NotCompared,
  Unchanged,
  Improved,
  Worsened,
  WithinNoise,    ///< Notable, but the repetitions' spread or the machine's own speed may explain it.
  DifferentWork,  ///< One side is Python, and does work that the other does not. Left out of the mean.
};

struct ComparedCase {
  CaseResult result;
  std::optional<double> baselineOps;
  std::optional<double> change;  ///< The rate over the baseline's, less 1.
  std::optional<double> noise;   ///< Twice the combined spread, where either side has repetitions.
  Verdict verdict = Verdict::NotCompared;
};

struct Comparison {
  std::vector<ComparedCase> cases;
  std::string baselineTitle;  ///< Empty if there is none.

  [[nodiscard]] static Comparison of(const BenchmarkRun& run, const BenchmarkRun& baseline);
  [[nodiscard]] std::int64_t count(Verdict verdict) const;
  /// The geometric mean of the rates over the baseline's. Empty if no case of the same work is compared.
  [[nodiscard]] std::optional<double> meanRatio() const;
  /// "Geometric mean: 52.1x against TITLE", and how many cases that leaves out. Empty if there is no mean.
  [[nodiscard]] std::string meanSentence() const;
  /// "Total: 105, Improved: 13, Worsened: 29"
  [[nodiscard]] std::string headline() const;
};

/// "+7.23%", or "52.1x" from twice as fast on.
[[nodiscard]] std::string formatChange(double change);
[[nodiscard]] std::string_view verdictWord(Verdict verdict);

}  // namespace tdscope
