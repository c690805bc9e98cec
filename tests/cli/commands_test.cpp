#include <unistd.h>

#include <cmath>
#include <filesystem>

#include "core/actions/like.h"
#include "core/open/open.h"
#include "core/operations/writing.h"
#include "core/tensor/sources/derived.h"
#include "tests/cli/run_program.h"
#include "tests/support/fixtures.h"
#include "tests/support/scan_fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class CommandsTest : public QObject {
  Q_OBJECT

  [[nodiscard]] ProgramRun cli(const std::string& arguments) const {
    return runShell(m_box->path(), "tdscope-cli " + arguments);
  }
  [[nodiscard]] std::string at(const std::string& name) const { return *m_box / name; }

  /// Writing this as text takes far longer than any test.
  void saveEndlessLeaf() const {
    TensorDict dict;
    dict.set({"x"}, zeroBytesTensor(DType::UInt8, {diskHeadroom(m_box->path()).bytes / 4}));
    save(dict, at("endless"));
  }

  std::optional<Sandbox> m_box;

 private slots:
  void init() {
    m_box.emplace();
    save(steps(), at("data"), {.filledRows = 4});
  }

  void everyCommandHasHelp() {
    for (const std::string name : {"ls", "show", "stats", "export", "like", "devices", "to", "convert", "sample"}) {
      VERIFY_CONTAINS(cli("--help").out, "  " + name + " ");
      const ProgramRun help = cli(name + " --help");
      QCOMPARE(help.status, 0);
      VERIFY_CONTAINS(help.out, "Example: tdscope-cli " + name);
    }
  }

  void lsListsNodes() {
    const ProgramRun run = cli("ls data next --json");
    QCOMPARE(run.json().get<Json::Array>("nodes")->size(), 3U);
    COMPARE_TEXT(run.field({"next"}, "kind"), "\"dict\"");
    COMPARE_TEXT(run.field({"next", "reward"}, "shape") + run.field({"next", "reward"}, "dtype") +
                     run.field({"next", "reward"}, "mapped"),
                 "[10,1]\"float32\"true");
    VERIFY_CONTAINS(cli("ls data").out, "\n    reward     float32  [10, 1]         40 B       40 B  mapped\n");
    VERIFY_CONTAINS(cli("ls data/meta.json").out, "4 of 10 rows filled");
  }

  void showTakesEveryFormOfIndex() {
    const auto values = [&](const std::string& arguments) {
      return cli("show data --no-filled " + arguments + " --json").json().find("values")->dump();
    };
    COMPARE_TEXT(values("action --index -1"), "9");
    COMPARE_TEXT(values("action --index -2:"), "[8,9]");
    COMPARE_TEXT(values("observation --index '[0,5],::-2'"), "[[2.0,0.0],[17.0,15.0]]");
    COMPARE_TEXT(values(R"('["next","done"]' --index ':2,...,None')"), "[[[false]],[[true]]]");
    VERIFY_CONTAINS(cli("show data observation --no-filled --index 8:").out,
                    "ROW  [0]  [1]  [2]\n  8   24   25   26\n");
  }

  void aCopyHasTheFilledRowsUnlessAllAreAskedFor() {
    (void)cli("convert data some");
    (void)cli("convert data all --no-filled");
    QCOMPARE(openDataset(at("some"))->dict().batchSize(), Shape{4});
    VERIFY_CONTAINS(cli("ls all").out, "4 of 10 rows filled");
    QCOMPARE(cli("diff data some").status, 0);
    QCOMPARE(cli("diff data some --for 1:no-filled").status, 1);
    VERIFY_CONTAINS(cli("diff data some --for 3:steps").err, "N is 1 to 2");
    VERIFY_CONTAINS(cli("diff data some --for 1:stpes").err, "stpes");
  }

  void statsAreStrictJsonAndHeedFilled() {
    patchFile(at("data/next/reward.memmap"), 0, bytesOf(std::vector<float>{NAN, INFINITY}));
    COMPARE_TEXT(
        cli("stats data --json").field({"next", "reward"}, "stats"),
        R"({"count":4,"nan":1,"inf":1,"zeros":0,"min":2.0,"max":3.0,"mean":2.5,"std":0.5,"norm":3.605551275463989})");
    VERIFY_CONTAINS(cli("stats data action --no-filled --json").field({"action"}, "stats"),
                    R"("min":0,"max":9,"mean":4.5)");
    VERIFY_CONTAINS(cli("show data next/reward --index :2,0 --json").out, R"(["nan","inf"])");
  }

  void damageIsAFindingAndFailureAnError() {
    std::filesystem::remove(at("data/action.memmap"));
    const ProgramRun run = cli("stats data --json");
    QCOMPARE(run.status, 1);
    VERIFY_CONTAINS(run.field({"action"}, "error"), "action.memmap: is missing");
    VERIFY_CONTAINS(run.field({"pixels"}, "stats"), "\"count\":288");
    QCOMPARE(cli("ls data next").status, 0);
    for (const std::string write :
         {"like data new", "convert data copy.h5", "find data 'next/reward > 0' --save rows"}) {
      const ProgramRun stopped = cli(write);
      QCOMPARE(stopped.status, 2);
      VERIFY_CONTAINS(stopped.err, "would lose\n  damaged entries: action");
      VERIFY_CONTAINS(stopped.err, "--allow-loss");
      const ProgramRun allowed = cli(write + " --allow-loss --json");
      QCOMPARE(allowed.status, 1);
      VERIFY_CONTAINS(allowed.json().find("losses")->dump(),
                      R"({"key":["action"],"kind":"data","reason":"damaged entries")");
    }
    for (const char* wrong : {"show data action", "ls nowhere", "ls data nothing", "show data pixels --index 10", "ls",
                              "frobnicate", "to data tpu", ""}) {
      const ProgramRun failed = cli(wrong);
      QVERIFY2(failed.status == 2 && failed.out.empty() && !failed.err.empty(), wrong);
    }
  }

  void exportReplacesOnlyWhenForced() {
    QCOMPARE(cli("export data action --index :2 -o a.csv").status, 0);
    QCOMPARE(cli("export data action -o a.csv").status, 2);
    COMPARE_TEXT(readFile(at("a.csv")), "0\n1\n");
    QCOMPARE(cli("export data action --index -1 -o a.csv --force").status, 0);
    COMPARE_TEXT(readFile(at("a.csv")), "3\n");
  }

  void likeReportsEachLeafMapped() {
    QCOMPARE(cli("like data new --dry-run").status, 0);
    QVERIFY(!fileStatus(at("new")));
    const ProgramRun run =
        cli(R"(like data new --from-row 0 --batch 1000,4 --select '["next","reward"]' --dtype next=half --json)");
    QCOMPARE(run.json().get<Json::Array>("nodes")->size(), 3U);
    COMPARE_TEXT(run.field({"next", "reward"}, "shape") + run.field({"next", "reward"}, "dtype") +
                     run.field({"next", "reward"}, "mapped"),
                 "[1000,4,1]\"float16\"true");
  }

  void toReportsWhatStaysMapped() {
    const ProgramRun cast = cli("to data cpu --dtype float32 --no-floats-only --json");
    COMPARE_TEXT(cast.field({"observation"}, "mapped") + cast.field({"action"}, "mapped"), "truefalse");
    COMPARE_TEXT(cast.field({"action"}, "reason"), "\"copied: int64 to float32 needs new memory\"");
    COMPARE_TEXT(cli("to data ram --json").field({"action"}, "device"), "\"ram\"");
    const ProgramRun lossy = cli("to data cpu --dtype int8 --dry-run");
    QCOMPARE(lossy.status, 2);
    VERIFY_CONTAINS(lossy.err, "int8 cannot hold: pixels (they run from 0 to 255");
  }

  void sharedMemoryOutlivesTheCommandOnlyIfKept() {
    const Json evidence = Json::parse(cli("to data shm --json").field({"action"}, "evidence"));
    const std::string& text = *evidence.as<std::string>();
    QVERIFY(!fileStatus(parentPath(text.substr(text.find("/dev/shm")))));
    const std::string kept = *cli("to data shm --keep --json").json().get<std::string>("path");
    QCOMPARE(cli("stats " + kept).status, 0);
    std::filesystem::remove_all(kept);
  }

  void limitsOfTheProcessAreRefusedUpFront() {
    QCOMPARE(cli("like data big --batch 2000000").status, 0);
    // Root may lock any amount, unless it gives that right up.
    const std::string unprivileged = ::geteuid() == 0 ? "setpriv --bounding-set -ipc_lock " : "";
    const ProgramRun run = runShell(m_box->path(), "ulimit -l 64; " + unprivileged + "tdscope-cli to big pinned");
    QCOMPARE(run.status, 2);
    VERIFY_CONTAINS(run.err, "(ulimit -l) allows only 64.0 KiB");
  }

  void devicesSayWhyTheyAreUnavailable() {
    const ProgramRun run = runShell(m_box->path(), "TDSCOPE_CUDA_DRIVER=/no/such/driver tdscope-cli devices --json");
    VERIFY_CONTAINS(run.json().find("devices")->dump(), "\"opencl:0\"");
    VERIFY_CONTAINS(run.json().find("unavailable")->dump(), "no NVIDIA driver is installed");
  }

  void theCommandThatAPlanShowsDoesWhatThePlanSays() {
    TensorDict dict = steps();
    dict.set({"it's $odd", "a/b=c"}, counting({10}));
    const DatasetPtr source = save(dict, at("my 'data'"));
    const LikeRequest request{{{{}, "-3:"}, {{"it's $odd", "a/b=c"}, {"next"}}},
                              at("new one"),
                              0,
                              Shape{7},
                              {{{"it's $odd", "a/b=c"}, DType::Int8}}};
    QCOMPARE(runShell(m_box->path(), commandFor(snapshotOf(source->path), request)).status, 0);
    COMPARE_TEXT(structureOf(openDataset(at("new one"))->root), structureOf(planLike(*source, request).preview));
  }

  void convertAndSampleWriteDatasets() {
    QCOMPARE(cli("convert data part --filled --select action").status, 0);
    QCOMPARE(realsOf(resolveValues(*openDataset(at("part")), {{"action"}})), (std::vector<double>{0, 1, 2, 3}));
    COMPARE_TEXT(cli("sample buffer --json").field({"pixels"}, "shape"), "[5000,84,84,3]");
  }

  void aClosedPipeEndsQuietly() {
    const ProgramRun run = runShell(m_box->path(), "exec > >(:); wait $!; tdscope-cli ls data");
    QVERIFY(run.status == 2 && run.err.empty());
  }

  void aTerminalGetsAProgressBarAndCtrlCCleansUp() {
    saveEndlessLeaf();
    QProcess terminal;
    terminal.setWorkingDirectory(asText(m_box->path()));
    terminal.start(
        "script",
        {"-qefc", QCoreApplication::applicationDirPath() + "/tdscope-cli export endless x -o x.csv", "/dev/null"});
    QByteArray screen;
    QTRY_VERIFY_WITH_TIMEOUT(screen.append(terminal.readAllStandardOutput()).contains("Exporting [-"), 30'000);
    terminal.write("\x03");
    QVERIFY(terminal.waitForFinished());
    VERIFY_CONTAINS(QString(terminal.readAllStandardOutput()), "cancelled");
    QCOMPARE(listFolder(m_box->path()), (std::vector<std::string>{"data", "endless"}));
  }
};

TDSCOPE_TEST(CommandsTest);

}  // namespace tdscope::test

#include "commands_test.moc"
