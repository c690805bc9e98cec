#include "core/benchmarks/results_file.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/benchmarks/reference_table.h"

namespace tdscope {
namespace {

constexpr double kNanosecond = 1e-9;
constexpr int kResultsVersion = 1;

std::optional<double> positiveNumber(const Json& object, std::string_view name, double unit = 1) {
  const auto* whole = object.get<std::int64_t>(name);
  const auto* real = object.get<double>(name);
  const double value = unit * (real != nullptr ? *real : (whole != nullptr ? static_cast<double>(*whole) : 0));
  return std::isnormal(value) && value > 0 ? std::optional(value) : std::nullopt;
}

std::string textOf(const Json& object, std::string_view name) {
  const auto* text = object.get<std::string>(name);
  return text != nullptr ? *text : "";
}

/// Less what Google Benchmark adds about how a case is run.
std::string caseName(std::string name) {
  constexpr std::string_view kThreads = "/threads:";
  const std::string threads = name.substr(std::min(name.rfind(kThreads), name.size()));  // that is another case
  name.resize(name.size() - threads.size());
  for (const char* suffix : {"/min_time:", "/iterations:", "/repeats:", "/process_time", "/manual_time", "/real_time"})
    name.resize(std::min(name.find(suffix), name.size()));
  return name + threads;
}

double secondsIn(const std::string& unit) {
  constexpr std::array kUnits{"s", "ms", "us", "ns"};
  const auto* found = std::ranges::find(kUnits, unit.empty() ? "ns" : unit);
  if (found == kUnits.end()) throw Error(ErrorKind::Format, "'" + unit + "' is not a unit of time");
  return std::pow(1e-3, found - kUnits.begin());
}

CaseResult pytestCase(const Json& item, const Json& stats) {
  CaseResult result{textOf(item, "name")};
  if (result.name.starts_with("test_")) result.name.erase(0, std::string_view("test_").size());
  if (isReferenceCase(result.name)) result.name = fmt::format("{}/{}", kReferenceGroup, result.name);
  if (const auto mean = positiveNumber(stats, "mean")) result.seconds = {*mean};
  result.maxSeconds = positiveNumber(stats, "max");
  return result;
}

CaseResult googleCase(const Json& item) {
  CaseResult result{caseName(textOf(item, item.find("run_name") != nullptr ? "run_name" : "name"))};
  result.note = textOf(item, "error_message") + textOf(item, "skip_message");
  if (!result.note.empty()) return result;
  if (const auto mean = positiveNumber(item, "real_time", secondsIn(textOf(item, "time_unit"))))
    result.seconds = {*mean};
  // Other work on the machine only ever adds time, so the quickest round is the figure that repeats.
  if (const auto quickest = positiveNumber(item, "min_ns", kNanosecond)) result.seconds = {*quickest};
  result.maxSeconds = positiveNumber(item, "max_ns", kNanosecond);
  result.yardstickSeconds = positiveNumber(item, "yardstick_ns", kNanosecond);
  result.bytesPerSecond = positiveNumber(item, "bytes_per_second");
  result.statedOps = positiveNumber(item, "stated_ops");
  result.note = textOf(item, "label");
  if (const auto ratio = positiveNumber(item, "x_floor"); ratio && result.note.empty())
    result.note = fmt::format("{:.2f}x its floor", *ratio);
  return result;
}

}  // namespace

bool ResultsReader::feed(std::string_view text) {
  const std::size_t before = m_itemCount;
  try {
    for (std::size_t i = 0; i < text.size() && m_run.problem.empty(); ++i) take(text[i]);
  } catch (const Error& error) {
    m_run.problem = fmt::format("entry {} is malformed: {}", m_itemCount + 1, error.what());
  }
  return m_itemCount != before;
}

void ResultsReader::take(char letter) {
  if (m_collects) m_item += letter;
  if (m_inString) {
    m_inString = letter != '"' || m_escaped;
    m_escaped = letter == '\\' && !m_escaped;
    if (m_inString && m_depth == 1) m_name += letter;
  } else if (letter == '"') {
    m_inString = true;
    if (m_depth == 1) m_name.clear();
  } else if (letter == '{' || letter == '[') {
    const bool inList = m_name == "benchmarks";
    m_sawList = m_sawList || (inList && m_depth == 1 && letter == '[');
    if (m_depth++ == (inList ? 2 : 1) && (inList || m_name == "context")) {
      m_collects = true;
      m_item = letter;
    }
  } else if ((letter == '}' || letter == ']') && --m_depth == (m_name == "benchmarks" ? 2 : 1) && m_collects) {
    m_collects = false;
    takeItem();
  }
}

/// Tests of one name in two classes or files both go by their full names.
void ResultsReader::tellTestsApart(CaseResult& result, const std::string& fullName) {
  const std::string& firstFullName = m_fullNames.try_emplace(result.name, fullName).first->second;
  if (fullName.empty() || firstFullName.empty()) return;
  const auto first = std::ranges::find(m_run.cases, result.name, &CaseResult::name);
  if (firstFullName != fullName && first != m_run.cases.end()) first->name = firstFullName;
  if (firstFullName != fullName || m_run.find(fullName) != nullptr) result.name = fullName;
}

void ResultsReader::takeItem() {
  const Json item = Json::parse(m_item);
  if (m_name == "context") {
    m_run.title = textOf(item, "title");
    m_run.dataset = textOf(item, "dataset");
    m_run.isPython = textOf(item, "language") == "python";
    return;
  }
  if (m_itemCount == kMostBenchmarkCases)
    throw Error(ErrorKind::Refused, "past the limit of " + formatCount(kMostBenchmarkCases));
  const Json* stats = item.find("stats");
  CaseResult result = stats != nullptr ? pytestCase(item, *stats) : googleCase(item);
  if (result.name.empty()) throw Error(ErrorKind::Format, "it has no name");
  if (stats != nullptr) {
    m_run.isPython = true;
    tellTestsApart(result, textOf(item, "fullname"));
  }
  if (!result.ran() && result.note.empty()) result.note = "no time is recorded";
  // A summary of repetitions counts only where the repetitions themselves are left out.
  const bool isSummary = textOf(item, "run_type") == "aggregate";
  if (!isSummary || (textOf(item, "aggregate_name") == "mean" && m_run.find(result.name) == nullptr))
    m_run.add(std::move(result));
  ++m_itemCount;
}

void ResultsReader::finish() {
  if (!m_run.problem.empty()) return;
  if (!m_sawList) m_run.problem = "has no list of \"benchmarks\", as Google Benchmark and pytest-benchmark write";
  if (m_sawList && (m_depth != 0 || m_inString))
    m_run.problem = "breaks off after " + formatCount(std::ssize(m_run.cases), "case", "cases");
}

BenchmarkRun readResults(const std::string& path) {
  constexpr std::int64_t kLargestFile = 512 * kMiB;
  const File file = File::openToRead(path);
  if (file.status().byteSize > kLargestFile)
    throw Error(ErrorKind::Refused, "is past the limit of " + formatBytes(kLargestFile) + " for a results file", path);
  ResultsReader reader;
  reader.feed(file.readAll());
  reader.finish();
  BenchmarkRun run = reader.run();
  if (run.cases.empty()) throw Error(ErrorKind::Format, run.problem.empty() ? "has no results" : run.problem, path);
  if (!run.problem.empty()) run.problem = path + ": " + run.problem;
  if (run.title.empty()) run.title = fileName(resolvedPath(path));
  return run;
}

Json toJson(const BenchmarkRun& run) {
  Json::Array items;
  for (const CaseResult& result : run.cases) {
    const Json named = Json::Object{{"name", result.name}, {"run_type", "iteration"}};
    if (!result.ran()) items.push_back(Json(named).add("error_occurred", true).add("error_message", result.note));
    for (const double seconds : result.seconds) {
      Json& item = items.emplace_back(named).add("real_time", seconds / kNanosecond).add("time_unit", "ns");
      if (result.maxSeconds) item.add("max_ns", *result.maxSeconds / kNanosecond);
      if (result.yardstickSeconds) item.add("yardstick_ns", *result.yardstickSeconds / kNanosecond);
      if (result.statedOps) item.add("stated_ops", *result.statedOps);
      if (result.bytesPerSecond) item.add("bytes_per_second", *result.bytesPerSecond);
      if (!result.note.empty()) item.add("label", result.note);
    }
  }
  Json context = Json::Object{{"tdscope_results", kResultsVersion}, {"title", run.title}, {"dataset", run.dataset}};
  if (run.isPython) context.add("language", "python");
  return Json::Object{{"context", context}, {"benchmarks", std::move(items)}};
}

}  // namespace tdscope
