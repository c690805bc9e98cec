#include <csignal>

#include "tests/cli/run_program.h"
#include "tests/support/step_fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class CallsTest : public QObject {
  Q_OBJECT

  /// The runtime folder keeps these windows apart from any other.
  ProgramRun shell(const std::string& line) const {
    return runShell(m_box->path(), "export XDG_{RUNTIME_DIR,CONFIG_HOME}=" + shellQuoted(m_box->path()) + "; " + line);
  }

  /// Windows keep the folder that they were started in.
  [[nodiscard]] QList<int> windows() const {
    QList<int> found;
    for (const QString& process : QDir("/proc").entryList({"[0-9]*"})) {
      if (QFile::symLinkTarget("/proc/" + process + "/cwd") == QDir(asText(m_box->path())).canonicalPath() &&
          QFile::symLinkTarget("/proc/" + process + "/exe").endsWith("/tdscope"))
        found << process.toInt();
    }
    return found;
  }

  std::optional<Sandbox> m_box;

 private slots:
  void init() {
    m_box.emplace();
    save(steps(), *m_box / "first");
    save({{1}, {{"only_here", counting({1})}}}, *m_box / "deeper/second");
  }
  void cleanup() {
    for (const int window : windows()) ::kill(window, SIGKILL);
  }

  void aCallReturnsAndTheNextOpensInTheSameWindow() {
    QCOMPARE(shell("set -o pipefail; tdscope first 2>&1 | cat").status, 0);  // as a notebook reads it
    const QList<int> first = windows();
    QCOMPARE(first.size(), 1);
    QCOMPARE(shell("cd deeper; tdscope second").status, 0);
    QCOMPARE(shell("tdscope --select only_here").status, 0);
    QCOMPARE(windows(), first);

    const ProgramRun wrong = shell("tdscope nothing");
    QCOMPARE(wrong.status, 2);
    VERIFY_CONTAINS(wrong.err, "nothing");

    QCOMPARE(shell("tdscope first --new-window").status, 0);
    QCOMPARE(windows().size(), 2);
    QCOMPARE(shell("tdscope --quit").status, 0);
    QTRY_COMPARE_WITH_TIMEOUT(windows().size(), 1, 30'000);
    QVERIFY(windows() != first);
  }

  void aPinnedKeyMayBeAJsonList() {
    QCOMPARE(shell("tdscope first --pin '[\"next\",\"reward\"]' --pin action --screenshot x.png").status, 0);
    QCOMPARE(shell("tdscope first --pin reward --pin action --screenshot y.png").status, 2);
  }

  void aKeyMayBeOfTheStepsOrOfWhatIsStored() {
    const Sandbox other;
    save(demonstrations(), other / "demos");
    for (const auto& [key, status] : {std::pair{"obs/front", 0}, {"data/demo_2/rewards", 0}, {"data/none", 2}})
      QCOMPARE(shell("rm -f x.png; tdscope " + (other / "demos") + " --screenshot x.png --select " + key).status,
               status);
  }

  void callsAtOnceShareOneWindowEvenAfterACrash() {
    const std::string atOnce = "printf '%s\\n' first deeper/second first first | xargs -P4 -n1 tdscope";
    QCOMPARE(shell(atOnce).status, 0);
    QCOMPARE(windows().size(), 1);
    cleanup();
    QTRY_VERIFY(windows().isEmpty());
    QCOMPARE(shell("tdscope --quit").status, 0);
    QCOMPARE(shell(atOnce).status, 0);
    QCOMPARE(shell("tdscope first --select action").status, 0);
    QCOMPARE(windows().size(), 1);
  }

  void theSocketIsPrivateAndGoesWithItsWindow() {
    const ProgramRun run = shell("umask 0; tdscope first && stat -c %a tdscope-*.socket");
    COMPARE_TEXT(run.out + run.err, "700\n");
    QCOMPARE(shell("tdscope --quit").status, 0);
    QTRY_VERIFY_WITH_TIMEOUT(windows().isEmpty(), 30'000);
    COMPARE_TEXT(shell("find . -name 'tdscope-*'").out, "");
  }

  void aRuntimeFolderThatOthersCanEnterIsNotUsed() {
    QCOMPARE(shell("mkdir -m 777 open; XDG_RUNTIME_DIR+=/open; tdscope first && tdscope deeper/second").status, 0);
    QCOMPARE(windows().size(), 1);
    COMPARE_TEXT(shell("ls -A open").out, "");
    QCOMPARE(shell("XDG_RUNTIME_DIR+=/open; tdscope --quit").status, 0);
    QTRY_VERIFY_WITH_TIMEOUT(windows().isEmpty(), 30'000);
  }

  void waitingLastsUntilTheWindowCloses() {
    QCOMPARE(shell("tdscope --wait first & while kill -0 $!; do sleep 0.2; tdscope --quit; done; wait $!").status, 0);
    QVERIFY(windows().isEmpty());
  }

  void withNoDisplayItSaysWhatWorks() {
    const ProgramRun run = shell("env -u QT_QPA_PLATFORM -u DISPLAY -u WAYLAND_DISPLAY tdscope first");
    QCOMPARE(run.status, 2);
    VERIFY_CONTAINS(run.err, "tdscope-cli report");
    QVERIFY(windows().isEmpty());
  }
};

TDSCOPE_TEST(CallsTest);

}  // namespace tdscope::test

#include "calls_test.moc"
