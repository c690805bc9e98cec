#pragma once
#include <array>

#include "core/benchmarks/comparison.h"
#include "core/serial/json.h"

namespace tdscope {

inline constexpr std::array kReportColumns{"Name", "Max", "Mean", "Ops", "Ops on baseline", "Change", "Note"};
/// For people, in the order of those columns.
[[nodiscard]] std::array<std::string, kReportColumns.size()> reportCells(const ComparedCase& compared);

/// The run as toJson() gives it, so that it can be a baseline, with the comparison beside it.
[[nodiscard]] Json reportJson(const BenchmarkRun& run, const Comparison& comparison);
[[nodiscard]] std::string reportMarkdown(const BenchmarkRun& run, const Comparison& comparison);
[[nodiscard]] std::string reportCsv(const Comparison& comparison);

/// Throws Error unless the name ends in .md, .csv or .json.
void checkReportName(const std::string& path);
/// In the form that the extension names, over any file that is there. Blocks, and throws Error.
void writeReport(const std::string& path, const BenchmarkRun& run, const Comparison& comparison);

}  // namespace tdscope
