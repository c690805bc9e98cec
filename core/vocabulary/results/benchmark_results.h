#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tdscope {

struct CaseResult {
  std::string name;             ///< "GROUP/NAME"
  std::vector<double> seconds;  ///< For each repetition, the mean time of one iteration. Empty if it could not run.
  std::optional<double> maxSeconds;
  std::optional<double> statedOps;  ///< Where the source gives a rate of its own beside a rounded time.
  std::optional<double> bytesPerSecond;
  std::string note;  ///< Why it could not run, or a remark on what it did.
  /// The time of a fixed piece of work, run between this case's rounds: how fast the machine was.
  std::optional<double> yardstickSeconds;

  [[nodiscard]] bool ran() const { return !seconds.empty(); }
  // These are for one that ran.
  [[nodiscard]] double meanSeconds() const;
  [[nodiscard]] double opsPerSecond() const { return statedOps.value_or(1 / meanSeconds()); }
  /// The standard deviation over the repetitions, as a share of the mean. Empty with only one.
  [[nodiscard]] std::optional<double> spread() const;
};

struct BenchmarkRun {
  std::string title;
  std::string dataset;  ///< The path, if the cases measured a user's dataset.
  std::vector<CaseResult> cases;
  std::string problem;    ///< Why there may be fewer cases than there should be.
  bool isPython = false;  ///< Python code was timed, not tdscope's.

  [[nodiscard]] const CaseResult* find(std::string_view name) const;
  /// A case that is there already gains the repetitions.
  void add(CaseResult result);
};

/// "12.3 ns", "4.56 ms"
[[nodiscard]] std::string formatSeconds(double seconds);
/// "81.3 M"
[[nodiscard]] std::string formatRate(double perSecond);

}  // namespace tdscope
