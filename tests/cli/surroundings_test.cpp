#include <unistd.h>

#include <filesystem>

#include "core/open/open.h"
#include "tests/cli/run_program.h"
#include "tests/support/fixtures.h"
#include "tests/support/mishaps.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class SurroundingsTest : public QObject {
  Q_OBJECT

  ProgramRun shell(const std::string& line) const { return runShell(m_box->path(), line); }
  [[nodiscard]] ProgramRun cli(const std::string& arguments) const { return shell("tdscope-cli " + arguments); }

  /// Root passes every permission, unless it gives that right up.
  [[nodiscard]] ProgramRun unprivileged(const std::string& arguments) const {
    return shell((::geteuid() == 0 ? "setpriv --bounding-set -dac_override,-dac_read_search " : "") +
                 ("tdscope-cli " + arguments));
  }

  std::optional<Sandbox> m_box;

 private slots:
  void init() {
    m_box.emplace();
    save(steps(), *m_box / "data");
  }
  void cleanup() { shell("chmod -R u+rwX ."); }

  void aReadOnlyDatasetReadsAndAReadOnlyDestinationIsRefused() {
    shell("mkdir locked && chmod -R a-w data locked");
    QCOMPARE(unprivileged("stats data").status, 0);
    QCOMPARE(unprivileged("convert data copy").status, 0);
    for (const char* command :
         {"like data locked/new", "convert data locked/new.tdz", "export data action -o locked/a.csv"}) {
      const ProgramRun run = unprivileged(command);
      QCOMPARE(run.status, 2);
      VERIFY_CONTAINS(run.err, "locked: cannot be written to: Permission denied");
    }
  }

  void whatIsUnreadableIsDamagedAndTheRestReads() {
    shell("chmod 0 data/next data/action.memmap");
    const ProgramRun run = unprivileged("stats data --json");
    QCOMPARE(run.status, 1);
    VERIFY_CONTAINS(run.field({"next"}, "error"), "data/next/meta.json: cannot be examined: Permission denied");
    VERIFY_CONTAINS(run.field({"action"}, "error"), "action.memmap: cannot be opened: Permission denied");
    VERIFY_CONTAINS(run.field({"pixels"}, "stats"), "\"count\":720");
    shell("chmod 0 data");
    VERIFY_CONTAINS(unprivileged("ls data").err, "Permission denied");
  }

  void aHangOrACrashFailsItsTest() {
    QEXPECT_FAIL("", "the program hangs", Continue);
    QCOMPARE(runShell(m_box->path(), "sleep 60", 100).status, -1);
    QEXPECT_FAIL("", "the program crashes", Continue);
    QCOMPARE(shell("kill -KILL $$").status, -1);
  }

  void aFifoOrADeviceNeverHangs_data() {
    QTest::addColumn<QString>("make");
    QTest::newRow("FIFO") << "mkfifo ";
    QTest::newRow("device") << "ln -s /dev/zero ";
  }
  void aFifoOrADeviceNeverHangs() {
    QFETCH(QString, make);
    for (const std::string file : {"data/action.memmap", "data/next/meta.json", "x.npy"})
      shell("rm -f " + file + " && " + make.toStdString() + file);
    const ProgramRun run = cli("stats data --json");
    VERIFY_CONTAINS(run.field({"action"}, "error"), "action.memmap: is not a regular file");
    VERIFY_CONTAINS(run.field({"next"}, "error"), "meta.json: is not a regular file");
    QCOMPARE(cli("check data").status, 1);
    VERIFY_CONTAINS(cli("ls x.npy").err, "x.npy: is not a dataset");
    VERIFY_CONTAINS(cli("bench --baseline x.npy").err, "is not a regular file");
    VERIFY_CONTAINS(cli("export data pixels -o x.npy --force").err, "exists and is not a regular file");
  }

  void pathsAndKeysNeedNotBeUtf8() {
    std::filesystem::rename(*m_box / "data", *m_box / "caf\xe9");
    QCOMPARE(cli(R"(convert $'caf\xe9' $'th\xe9/copy.tdz')").status, 0);
    COMPARE_TEXT(structureOf(openDataset(*m_box / "th\xe9/copy.tdz")->root), structureOf(steps()));
    VERIFY_CONTAINS(cli(R"(ls $'caf\xe9')").out, R"(caf\xe9)");
    VERIFY_CONTAINS(*cli(R"(ls $'caf\xe9' --json)").json().get<std::string>("path"), "caf\xef\xbf\xbd");

    writeFile(*m_box / "bare/\xff.memmap", "ab");
    COMPARE_TEXT(cli(R"(show bare $'\xff' --json)").json().find("values")->dump(), "[97,98]");
    VERIFY_CONTAINS(cli("convert bare copy").err, R"('\xff' is not UTF-8)");
    QVERIFY(!fileStatus(*m_box / "copy"));
  }

  void aDecimalCommaChangesNothing() {
    if (!makeCommaLocale(m_box->path())) SKIP_OUTSIDE_CI("the locales package is missing");
    const std::string commands =
        "tdscope-cli stats data; tdscope-cli stats data --json; tdscope-cli find data 'observation > 26.5';"
        "tdscope-cli export data half --derive 'half = action * 0.5' -o a.csv --force; cat a.csv";
    const std::string plain = shell(commands).out;
    VERIFY_CONTAINS(plain, "\n4.5\n");
    COMPARE_TEXT(shell("export LOCPATH=$PWD LC_ALL=de_DE; env printf '%.1f' 1; " + commands).out, "1,0" + plain);
  }

  void oddStringsCannotActOnATerminal() {
    save(oddDict(), *m_box / kOddStrings[1]);
    const std::string path = shellQuoted(kOddStrings[1]);
    for (const std::string& arguments :
         {"ls " + path, "ls --keys " + path, "ls --json " + path, "stats " + path, "show " + path + " texts",
          "diff data " + path, "to " + path + " ram --dry-run", "like " + path + " new --dry-run",
          "show " + path + " x"}) {
      const ProgramRun run = cli(arguments);
      const std::string said = run.out + run.err;
      QVERIFY2(said.find("odd") != std::string::npos && said.find_first_of("\x1b\x07\r") == std::string::npos &&
                   said.find("odd\nline") == std::string::npos,
               said.c_str());
    }
  }

  void noCommandFillsASparseFileOnTmpfs() {
    const Sandbox memory("/dev/shm");
    QCOMPARE(cli("like data " + memory / "buffer --batch 400000").status, 0);
    patchFile(memory / "buffer/action.memmap", 0, "\x01");
    const auto allocated = [&] { return shell("du -s " + memory.path()).out; };
    const std::string before = allocated();
    for (const char* command : {"stats $B", "check $B", "episodes $B", "find $B 'pixels > 0'", "diff $B $B",
                                "to $B cpu", "to $B ram", "to $B opencl:0", "show $B pixels --index ::999",
                                "export $B pixels -o p.npy", "convert $B c.tdz", "report $B -o r.html"}) {
      const ProgramRun run = shell("B=" + memory / "buffer; tdscope-cli " + command);
      QVERIFY2((run.status == 0 || run.status == 1) && allocated() == before, (command + run.err).c_str());
    }
  }
};

TDSCOPE_TEST(SurroundingsTest);

}  // namespace tdscope::test

#include "surroundings_test.moc"
