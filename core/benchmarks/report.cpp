#include "core/benchmarks/report.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/staged_output.h"
#include "core/base/text.h"
#include "core/benchmarks/conclusions.h"
#include "core/benchmarks/results_file.h"

namespace tdscope {
namespace {

std::string markdownText(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (std::string_view("\\`*_[]<>|&~@#$").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

Json orNull(std::optional<double> number) { return number ? Json(*number) : Json(); }
std::string orBlank(std::optional<double> number) { return number ? fmt::format("{}", *number) : ""; }

}  // namespace

std::array<std::string, kReportColumns.size()> reportCells(const ComparedCase& compared) {
  const CaseResult& result = compared.result;
  const std::string baseline = compared.baselineOps ? formatRate(*compared.baselineOps) : "";
  if (!result.ran()) return {result.name, "", "", "", baseline, "", "could not run: " + result.note};
  const std::string spread = result.spread() ? fmt::format(" ± {:.1f}%", 100 * *result.spread()) : "";
  const std::string verdict(compared.verdict == Verdict::Unchanged ? "" : verdictWord(compared.verdict));
  return {result.name,
          result.maxSeconds ? formatSeconds(*result.maxSeconds) : "",
          formatSeconds(result.meanSeconds()) + spread,
          formatRate(result.opsPerSecond()),
          baseline,
          compared.change ? formatChange(*compared.change) : "",
          verdict + (verdict.empty() || result.note.empty() ? "" : "; ") + result.note};
}

Json reportJson(const BenchmarkRun& run, const Comparison& comparison) {
  Json::Array cases;
  for (const auto& [result, baselineOps, change, noise, verdict] : comparison.cases) {
    cases.emplace_back(Json::Object{{"name", result.name},
                                    {"max_s", orNull(result.maxSeconds)},
                                    {"mean_s", result.ran() ? Json(result.meanSeconds()) : Json()},
                                    {"spread", orNull(result.spread())},
                                    {"ops", result.ran() ? Json(result.opsPerSecond()) : Json()},
                                    {"baseline_ops", orNull(baselineOps)},
                                    {"change", orNull(change)},
                                    {"verdict", change ? Json(verdictWord(verdict)) : Json()},
                                    {"note", result.note}});
  }
  return toJson(run)
      .add("baseline", comparison.baselineTitle.empty() ? Json() : Json(comparison.baselineTitle))
      .add("total", std::int64_t{std::ssize(comparison.cases)})
      .add("improved", comparison.count(Verdict::Improved))
      .add("worsened", comparison.count(Verdict::Worsened))
      .add("within_noise", comparison.count(Verdict::WithinNoise))
      .add("different_work", comparison.count(Verdict::DifferentWork))
      .add("geometric_mean", orNull(comparison.meanRatio()))
      .add("cases", std::move(cases))
      .add("conclusions", concludeAboutDataset(run))
      .add("problem", run.problem.empty() ? Json() : Json(run.problem));
}

std::string reportMarkdown(const BenchmarkRun& run, const Comparison& comparison) {
  std::string text = "**" + comparison.headline() + "**\n\n" + markdownText(run.title);
  if (comparison.meanRatio()) text += ". " + markdownText(comparison.meanSentence()) + ".";
  text += "\n\n";
  if (!run.problem.empty()) text += "Incomplete: " + markdownText(run.problem) + "\n\n";
  for (const std::string& conclusion : concludeAboutDataset(run)) text += markdownText(conclusion) + "\n\n";
  text += "| " + join({kReportColumns.begin(), kReportColumns.end()}, " | ") + " |\n|---|--:|--:|--:|--:|--:|---|\n";
  for (const ComparedCase& compared : comparison.cases) {
    std::vector<std::string> cells;
    for (const std::string& cell : reportCells(compared)) cells.push_back(markdownText(cell));
    std::string& change = cells[cells.size() - 2];
    if (compared.verdict == Verdict::Improved || compared.verdict == Verdict::Worsened) change = "**" + change + "**";
    text += "| " + join(cells, " | ") + " |\n";
  }
  return text;
}

std::string reportCsv(const Comparison& comparison) {
  std::string text = "name,max_s,mean_s,spread,ops,baseline_ops,change,verdict,note\n";
  for (const auto& [result, baselineOps, change, noise, verdict] : comparison.cases) {
    text += join({csvField(result.name), orBlank(result.maxSeconds), result.ran() ? orBlank(result.meanSeconds()) : "",
                  orBlank(result.spread()), result.ran() ? orBlank(result.opsPerSecond()) : "", orBlank(baselineOps),
                  orBlank(change), std::string(verdictWord(verdict)), csvField(result.note)},
                 ",") +
            "\n";
  }
  return text;
}

void checkReportName(const std::string& path) {
  const std::string extension = fileExtension(path);
  if (extension != ".md" && extension != ".csv" && extension != ".json")
    throw Error(ErrorKind::Argument, "the name should end in .md, .csv or .json", path);
}

void writeReport(const std::string& path, const BenchmarkRun& run, const Comparison& comparison) {
  checkReportName(path);
  const std::string extension = fileExtension(path);
  std::string text;
  if (extension == ".md") {
    text = reportMarkdown(run, comparison);
  } else if (extension == ".csv") {
    text = reportCsv(comparison);
  } else {
    text = reportJson(run, comparison).dump() + "\n";
  }
  writeStaged({path, OutputKind::File, run.dataset, true}, {},
              [&](const std::string& staged) { writeNewFile(staged, text); });
}

}  // namespace tdscope
