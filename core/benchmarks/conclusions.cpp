#include "core/benchmarks/conclusions.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace tdscope {
namespace {

const CaseResult* measured(const BenchmarkRun& run, const std::string& name) {
  const CaseResult* result = run.find("dataset/" + name);
  return result != nullptr && result->ran() ? result : nullptr;
}

std::string timesSlower(double ratio) {
  constexpr double kTie = 1.05;
  if (ratio < kTie && ratio > 1 / kTie) return "as fast as";
  const double times = std::max(ratio, 1 / ratio);
  return fmt::format("{:.{}f}x {} than", times, times < 10 ? 1 : 0, ratio > 1 ? "slower" : "faster");
}

/// "OPENING 2 ms once cached, and 9 ms from a cold disk."
template <typename Figure>
void addWarmAndCold(std::vector<std::string>& sentences, const BenchmarkRun& run, const std::string& name,
                    const std::string& opening, const Figure& figure) {
  const CaseResult* warm = measured(run, name + "/warm");
  const CaseResult* cold = measured(run, name + "/cold");
  if (warm == nullptr) return;
  sentences.push_back(fmt::format("{} {} once cached{}.", opening, figure(*warm),
                                  cold != nullptr ? ", and " + figure(*cold) + " from a cold disk" : ""));
}

void concludeAboutPython(std::vector<std::string>& sentences, const BenchmarkRun& run) {
  const auto compare = [&](const std::string& task, const CaseResult& python, const CaseResult* own) {
    if (own == nullptr) return;
    sentences.push_back(fmt::format("{}: your Python takes {}, which is {} tdscope.", task,
                                    formatSeconds(python.meanSeconds()),
                                    timesSlower(python.meanSeconds() / own->meanSeconds())));
  };
  constexpr std::string_view kSampling = "dataset/python/sample/";
  for (const CaseResult& result : run.cases) {
    if (!result.ran()) continue;
    if (result.name == "dataset/python/open") compare("Opening", result, measured(run, "open/warm"));
    if (!result.name.starts_with(kSampling)) continue;
    const std::string count = result.name.substr(kSampling.size());
    compare("Sampling " + count + " rows", result, measured(run, "sampler/" + count));
  }
}

/// Null if no case has this verdict.
const ComparedCase* mostChanged(const Comparison& comparison, Verdict verdict) {
  const ComparedCase* most = nullptr;
  for (const ComparedCase& each : comparison.cases) {
    if (each.verdict != verdict) continue;
    if (most == nullptr || std::abs(*each.change) > std::abs(*most->change)) most = &each;
  }
  return most;
}

}  // namespace

std::vector<std::string> concludeAboutChange(const Comparison& comparison) {
  if (!comparison.meanRatio()) return {};
  std::vector<std::string> sentences{comparison.meanSentence() + "."};
  for (const Verdict verdict : {Verdict::Worsened, Verdict::Improved}) {
    if (const ComparedCase* most = mostChanged(comparison, verdict))
      sentences.push_back(
          fmt::format("Most {}: {}, {}.", verdictWord(verdict), most->result.name, formatChange(*most->change)));
  }
  return sentences;
}

std::vector<std::string> concludeAboutDataset(const BenchmarkRun& run) {
  std::vector<std::string> sentences;
  const auto time = [](const CaseResult& result) { return formatSeconds(result.meanSeconds()); };
  addWarmAndCold(sentences, run, "open", "Opening takes", time);
  addWarmAndCold(sentences, run, "scan", "A scan reads", [](const CaseResult& result) {
    return formatBytes(static_cast<std::int64_t>(std::min(result.bytesPerSecond.value_or(0), 1e18))) + "/s";
  });
  std::vector<std::string> moves;
  for (const CaseResult& result : run.cases) {
    const std::vector<std::string_view> parts = split(result.name, '/');
    if (parts.size() != 4 || parts[0] != "dataset" || !result.ran()) continue;
    if (parts[1] == "to" && parts[3] == "warm") moves.push_back(fmt::format("{} {}", parts[2], time(result)));
    if (parts[1] != "sample" || parts[3] != "ram") continue;
    const CaseResult* warm = measured(run, fmt::format("sample/{}/warm", parts[2]));
    const std::string storage = warm != nullptr && !warm->note.empty() ? warm->note : "mapped";
    addWarmAndCold(
        sentences, run, fmt::format("sample/{}", parts[2]), fmt::format("Sampling {} rows: {} is", parts[2], storage),
        [&](const CaseResult& own) { return timesSlower(own.meanSeconds() / result.meanSeconds()) + " RAM"; });
  }
  concludeAboutPython(sentences, run);
  if (const CaseResult* like = measured(run, "like")) sentences.push_back("Create like takes " + time(*like) + ".");
  if (!moves.empty()) sentences.push_back("Moving it once cached: " + join(moves, ", ") + ".");
  if (const CaseResult* scan = measured(run, "scan/warm"); scan != nullptr && !scan->note.empty())
    sentences.push_back("Scans, samples and moves used " + scan->note + ".");
  return sentences;
}

}  // namespace tdscope
