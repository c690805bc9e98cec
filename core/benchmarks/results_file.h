#pragma once
#include <functional>
#include <map>

#include "core/serial/json.h"
#include "core/vocabulary/results/benchmark_results.h"

namespace tdscope {

/// Reads the JSON of Google Benchmark or pytest-benchmark as it arrives, one case at a time, so that text which breaks
/// off or goes wrong still gives the cases before that.
class ResultsReader {
 public:
  /// Returns whether a case was added. After a problem, the rest is ignored.
  bool feed(std::string_view text);
  /// Notes a problem if the text was not whole.
  void finish();
  [[nodiscard]] const BenchmarkRun& run() const { return m_run; }

 private:
  void take(char letter);
  void takeItem();
  void tellTestsApart(CaseResult& result, const std::string& fullName);

  BenchmarkRun m_run;
  std::string m_name;  // the last string at the top level: the name of the member being read
  std::string m_item;
  std::map<std::string, std::string> m_fullNames;  // of the first pytest case that had each short name
  int m_depth = 0;
  bool m_collects = false;
  bool m_inString = false;
  bool m_escaped = false;
  bool m_sawList = false;
  std::size_t m_itemCount = 0;
};

inline constexpr std::size_t kMostBenchmarkCases = 20'000;

/// Throws Error if the file cannot be read or has no case in it. If only part of it is sound, the run has a problem.
[[nodiscard]] BenchmarkRun readResults(const std::string& path);
/// In Google Benchmark's form, which ResultsReader reads back.
[[nodiscard]] Json toJson(const BenchmarkRun& run);

}  // namespace tdscope
