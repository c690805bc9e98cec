#include <cmath>
#include <filesystem>
#include <set>

#include "core/benchmarks/runner.h"
#include "tests/cli/run_program.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

/// Holds this build to what each release wrote and answered. tests/released/freeze.py records that.
class ReleasedTest : public QObject {
  Q_OBJECT

  /// A wrong result may be corrected. This Python line handed text to safetensors, which refuses it.
  static bool wasWrong(const Json& released) {
    const auto* text = released.as<std::string>();
    return text != nullptr && text->find("'prompt').flatten_keys(") != std::string::npos;
  }

  /// A sentence is for people, and may be put otherwise as long as it still names its key.
  static bool isReworded(const Json& now, const Json& released) {
    const auto* is = now.as<std::string>();
    const auto* was = released.as<std::string>();
    const std::size_t end = was != nullptr ? was->find(" is left out because") : std::string::npos;
    return is != nullptr && end != std::string::npos && is->find(was->substr(0, end)) != std::string::npos;
  }

  /// A release's last digit of these depended on the processor that summed the values.
  static bool differsByRounding(const Json& now, const Json& released, const std::string& field) {
    const auto* is = now.as<double>();
    const auto* was = released.as<double>();
    return (field == "mean" || field == "std" || field == "norm") && is != nullptr && was != nullptr &&
           std::nextafter(*was, *is) == *is;
  }

  /// A large sparse file's disk space includes the file system's index of its extents, which varies from run to run.
  static bool differsByFileSystemOverhead(const Json& now, const Json& released, const std::string& field) {
    const auto* is = now.as<std::int64_t>();
    const auto* was = released.as<std::int64_t>();
    return field == "allocated_bytes" && is != nullptr && was != nullptr && std::abs(*is - *was) <= *was / 100;
  }

  /// Where `now` lacks something that `released` has; empty if it is a superset.
  static std::string missingFrom(const Json& now, const Json& released, const std::string& field) {
    // These differ between machines or runs, so only their type is held.
    static const std::set<std::string> kVarying{"available_bytes", "private_bytes_change", "evidence", "unavailable",
                                                "devices"};
    // These may gain items.
    static const std::set<std::string> kGrowing{"problems", "warnings", "python_differences"};
    const auto* members = released.as<Json::Object>();
    const auto* items = released.as<Json::Array>();
    const auto* itemsNow = now.as<Json::Array>();
    if (kVarying.contains(field) || wasWrong(released))
      return typeOf(now) == typeOf(released) ? "" : field + " has another type";
    if (isReworded(now, released) || differsByRounding(now, released, field) ||
        differsByFileSystemOverhead(now, released, field))
      return {};
    if (members != nullptr) {
      for (const auto& [name, value] : *members) {
        const Json* found = now.find(name);
        std::string missing = found != nullptr ? missingFrom(*found, value, name) : name + " is gone";
        if (!missing.empty()) return missing;
      }
      return {};
    }
    if (items == nullptr || itemsNow == nullptr || (!kGrowing.contains(field) && items->size() != itemsNow->size()))
      return now.dump() == released.dump() ? "" : field + " was " + released.dump() + ", and is " + now.dump();
    for (std::size_t i = 0; i < items->size(); ++i) {
      const auto isKept = [&](const Json& item) { return missingFrom(item, (*items)[i], "").empty(); };
      if (!kGrowing.contains(field) && !isKept((*itemsNow)[i])) return missingFrom((*itemsNow)[i], (*items)[i], field);
      if (std::ranges::none_of(*itemsNow, isKept)) return field + " lacks " + (*items)[i].dump();
    }
    return {};
  }

  /// Applies the upgrade steps of CHANGELOG.md to a command.
  static std::string upgraded(const std::string& word) {
    if (word == "out/copy.safetensors") return word + " --allow-loss";
    return shellQuoted(word == "n = step_count * 2 + 1" ? word + ".0" : word);
  }

  static char typeOf(const Json& json) { return json.as<std::int64_t>() != nullptr ? '0' : json.dump().front(); }

 private slots:
  void initTestCase_data() {
    QTest::addColumn<QString>("release");
    for (const QFileInfo& folder : QDir(TDSCOPE_SOURCE_DIR "/tests/released").entryInfoList({"[0-9a-f]*"}, QDir::Dirs))
      QTest::newRow(qPrintable(folder.fileName())) << folder.filePath();
  }

  void theComparisonNoticesALossAndAllowsAGain() {
    const Json released = Json::parse(R"({"nodes": [{"a": 1}], "warnings": ["x"]})");
    const auto missing = [&](const char* now) { return missingFrom(Json::parse(now), released, ""); };
    COMPARE_TEXT(missing(R"({"nodes": [{"b": 2, "a": 1}], "warnings": ["y", "x"], "more": 3})"), "");
    COMPARE_TEXT(missing(R"({"nodes": [{"b": 1}], "warnings": ["x"]})"), "a is gone");
    COMPARE_TEXT(missing(R"({"nodes": [{"a": 2}], "warnings": ["x"]})"), "a was 1, and is 2");
    COMPARE_TEXT(missing(R"({"nodes": [{"a": 1}], "warnings": []})"), "warnings lacks \"x\"");
    QVERIFY(differsByRounding(Json(1 + 0x1p-52), Json(1.0), "std"));
    QVERIFY(!differsByRounding(Json(1 + 0x1p-51), Json(1.0), "std"));
    QVERIFY(!differsByRounding(Json(1 + 0x1p-52), Json(1.0), "max"));
    QVERIFY(differsByFileSystemOverhead(Json(40 * kMiB + 4 * kKiB), Json(40 * kMiB), "allocated_bytes"));
    QVERIFY(!differsByFileSystemOverhead(Json(41 * kMiB), Json(40 * kMiB), "allocated_bytes"));
    QVERIFY(!differsByFileSystemOverhead(Json(40 * kMiB + 4 * kKiB), Json(40 * kMiB), "bytes"));
  }

  void everyCommandAnswersWithASuperset() {
    QFETCH_GLOBAL(const QString, release);
    const Sandbox box;
    std::filesystem::copy(release.toStdString(), box.path(), std::filesystem::copy_options::recursive);
    // A checkout fills in the holes.
    for (const auto& file : std::filesystem::recursive_directory_iterator(box / "blank")) {
      if (file.path().extension() != ".memmap") continue;
      const std::uintmax_t size = std::filesystem::file_size(file);
      for (const std::uintmax_t each : {std::uintmax_t{0}, size}) std::filesystem::resize_file(file, each);
    }
    const QString answers = asText(readFile(box / "answers.jsonl")).replace("$HERE", asText(box.path()));
    std::set<std::string> commands;
    for (const QString& line : answers.split('\n', Qt::SkipEmptyParts)) {
      const Json released = Json::parse(line.toStdString());
      const Json::Array& words = *released.get<Json::Array>("run");
      commands.insert(*words.front().as<std::string>());
      std::string command = "XDG_STATE_HOME=$PWD/state_home tdscope-cli";
      for (const Json& word : words) command += " " + upgraded(*word.as<std::string>());
      if (command.find("--list") != std::string::npos && !fileStatus(benchmarkProgram())) continue;
      const ProgramRun run = runShell(box.path(), command + " --json");
      QVERIFY2(run.status == *released.get<std::int64_t>("status"), (command + ": " + run.err).c_str());
      const std::string missing = missingFrom(run.json(), *released.find("json"), "");
      QVERIFY2(missing.empty(), (command + ": " + missing).c_str());
    }
    QVERIFY(commands.size() >= 15);
  }

  void theExampleRunsUnchanged() {
    QFETCH_GLOBAL(const QString, release);
    const Sandbox box;
    const std::string example = "released-example-" + fileName(release.toStdString());
    const ProgramRun run = runShell(box.path(), "tdscope-cli sample buffer > /dev/null && " + example + " buffer");
    QCOMPARE(run.status, 0);
    VERIFY_CONTAINS(run.out, "the consumer got 256 rows");
  }
};

TDSCOPE_TEST(ReleasedTest);

}  // namespace tdscope::test

#include "released_test.moc"
