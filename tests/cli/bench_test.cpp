#include <filesystem>

#include "core/benchmarks/reference_table.h"
#include "core/benchmarks/results_file.h"
#include "core/benchmarks/runner.h"
#include "tests/cli/run_program.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class BenchTest : public QObject {
  Q_OBJECT

  static ProgramRun bench(const Sandbox& box, const std::string& arguments, const std::string& settings = {}) {
    return runShell(box.path(), "XDG_STATE_HOME=$PWD/state " + settings + " tdscope-cli bench " + arguments);
  }

 private slots:
  void all105CasesRunAndHaveTheRightResult() {
    NEEDS_BENCHMARK_PROGRAM();
    const Sandbox box;
    const ProgramRun run = bench(box, "--seconds 0.001 --repetitions 2 -o out.json");
    QCOMPARE(run.status, 0);
    const BenchmarkRun results = readResults(box / "out.json");
    QCOMPARE(results.cases.size(), 105U);
    for (const CaseResult& wanted : referenceRun().cases) {
      const CaseResult* found = results.find(wanted.name);
      QVERIFY2(found != nullptr && found->ran() && found->maxSeconds, wanted.name.c_str());
    }
    QCOMPARE(bench(box, "--seconds 0 --filter 'getitem[ int' --json").json().find("baseline")->dump(),
             "\"each case's previous run\"");
  }

  void eachRepetitionOfAReferenceCaseIsItsQuickestPass() {
    const Sandbox box;
    writeFile(box / "times", "9\n4\n7\n6\n8\n5\n");
    writeFile(box / "bench", R"sh(#!/bin/sh
[ $1 = --benchmark_list_tests=true ] && exec echo tensordict/clone
echo '{"benchmarks": [{"name": "tensordict/clone", "real_time": 99, "min_ns": '$(head -1 times)'}]}'
sed -i 1d times
)sh");
    std::filesystem::permissions(box / "bench", std::filesystem::perms::owner_all);
    QCOMPARE(bench(box, "--seconds 0.01 --repetitions 2 -o out.json", "TDSCOPE_BENCH=$PWD/bench").status, 0);
    const std::vector<double> seconds = readResults(box / "out.json").cases.at(0).seconds;
    QCOMPARE(seconds.size(), 2U);
    QCOMPARE(seconds[0] * 1e9, 4.0);
    QCOMPARE(seconds[1] * 1e9, 5.0);
  }

  void aRegressionGivesStatusOne() {
    const Sandbox box;
    const ProgramRun run = bench(box, "--results reference --baseline reference-before -o table.md");
    QCOMPARE(run.status, 1);
    VERIFY_CONTAINS(run.out, "Total: 105, Improved: 13, Worsened: 29");
    VERIFY_CONTAINS(readFile(box / "table.md"),
                    "| tensordict/plain\\_set\\_nested | 125 µs | 20.3 µs | 49.2 K | 45.9 K | **+7.23%** | improved |");
    QCOMPARE(bench(box, "--results reference --baseline reference").status, 0);
    const ProgramRun missing = bench(box, "--results reference --baseline gone.json");
    QVERIFY(missing.status == 2 && missing.err.find("gone.json") != std::string::npos);
  }

  void aDatasetIsMeasuredAndLeftAsItWas() {
    NEEDS_BENCHMARK_PROGRAM();
    const Sandbox box;
    save(steps(), box / "run");
    const auto listing = [&] { return runShell(box.path(), "find run -printf '%p %s %T@\\n'").out; };
    const std::string before = listing();
    const ProgramRun run = bench(box, "--dataset run");
    QCOMPARE(run.status, 0);
    for (const char* part : {"Opening takes", "Sampling 256 rows: mapped is", "Create like takes",
                             "dataset/to/ram/warm", "dataset/scan/cold"})
      VERIFY_CONTAINS(run.out, part);
    VERIFY_CONTAINS(bench(box, "--dataset run", "TDSCOPE_BENCH_DIR=run/next").err, "is inside the dataset");
    QCOMPARE(listing(), before);
  }
};

TDSCOPE_TEST(BenchTest);

}  // namespace tdscope::test

#include "bench_test.moc"
