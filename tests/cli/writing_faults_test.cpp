#include <csignal>

#include "tests/cli/run_program.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class WritingFaultsTest : public QObject {
  Q_OBJECT

  ProgramRun shell(const std::string& line) const { return runShell(m_box->path(), line); }

  /// Names and contents, with nothing that differs between two runs.
  [[nodiscard]] std::string contentOf(const std::string& name) const {
    return shell("cd " + name + " && find . -type f -not -path './.tdscope-partial-*' | sort | xargs -r cksum").out;
  }

  static void addWritingCommands() {
    QTest::addColumn<QString>("command");
    QTest::newRow("like") << "like data out/new --reserve";
    QTest::newRow("convert to a folder") << "convert data out/new";
    QTest::newRow("convert to tdz") << "convert data out/new.tdz";
    QTest::newRow("convert to safetensors") << "convert data out/new.safetensors";
    QTest::newRow("export npy") << "export data x -o out/new.npy";
    QTest::newRow("export csv") << "export data x -o out/new.csv";
  }

  /// What the command writes when nothing goes wrong.
  [[nodiscard]] std::string wholeOutputOf(const std::string& command) const {
    shell("tdscope-cli " + command);
    std::string whole = contentOf("out");
    shell("rm -r out/*");
    return whole;
  }

  std::optional<Sandbox> m_box;
  std::string m_source;

 private slots:
  void init() {
    m_box.emplace();
    TensorDict dict;
    dict.set({"x"}, counting({3000}, DType::Int32));
    dict.set({"next", "y"}, counting({600}));
    save(dict, *m_box / "data");
    makeFolder(*m_box / "out");
    m_source = contentOf("data");
  }
  void cleanup() { QCOMPARE(contentOf("data"), m_source); }

  void aKillAtAnyCallLeavesTheOutputWholeOrAbsent_data() { addWritingCommands(); }
  void aKillAtAnyCallLeavesTheOutputWholeOrAbsent() {
    QFETCH(QString, command);
    if (shell("strace -o /dev/null true").status != 0) SKIP_OUTSIDE_CI("strace is missing, or may not trace here");
    const std::string whole = wholeOutputOf(command.toStdString());
    QVERIFY(!whole.empty());
    int kills = 0;
    for (const std::string call :
         {"/^mkdir", "flock", "ftruncate", "fallocate", "pwrite64", "syncfs", "fsync", "/^rename"}) {
      for (int nth = 1;; ++nth, ++kills) {
        // LeakSanitizer cannot work in a traced process.
        const int status =
            shell("ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -f -o /dev/null -e inject=" + call +
                  ":signal=KILL:when=" + std::to_string(nth) + " tdscope-cli " + command.toStdString() + "; exit $?")
                .status;
        const std::vector<std::string> names = listFolder(*m_box / "out");
        const auto leftovers = std::ranges::count_if(names, [](const std::string& name) { return name[0] == '.'; });
        QVERIFY2(leftovers == std::ssize(names) ? status != 0 : contentOf("out") == whole, call.c_str());
        QVERIFY2(leftovers <= (status == 0 ? 0 : 1), "each run clears what the last one left");
        shell("rm -rf out/*");
        if (status == 0) break;
        QCOMPARE(status, 128 + SIGKILL);
      }
    }
    QVERIFY(kills >= 5);
  }

  void aDiskThatFillsAtAnyPointIsLeftEmpty_data() { addWritingCommands(); }
  void aDiskThatFillsAtAnyPointIsLeftEmpty() {
    QFETCH(QString, command);
    const auto onSmallDisk = [&](const std::string& options, const std::string& line) {
      return shell("unshare -rm bash -c " + shellQuoted("mount -t tmpfs -o " + options + " small out && " + line));
    };
    if (onSmallDisk("size=4k", "true").status != 0) SKIP_OUTSIDE_CI("a private tmpfs may not be mounted here");
    int filledWhileWriting = 0;
    for (const std::string scarce : {"nr_blocks=", "nr_inodes="}) {
      for (int room = 1;; ++room) {
        QVERIFY(room < 50);
        const ProgramRun run =
            onSmallDisk(scarce + std::to_string(room),
                        "tdscope-cli " + command.toStdString() + " > /dev/null; status=$?; ls -A out; exit $status");
        if (run.status == 0) {
          QVERIFY2(run.out.starts_with("new") && std::ranges::count(run.out, '\n') == 1, run.out.c_str());
          break;
        }
        QCOMPARE(run.status, 2);
        COMPARE_TEXT(run.out, "");
        const bool wasWriting = run.err.find("No space left on device") != std::string::npos;
        VERIFY_CONTAINS(run.err, wasWriting ? *m_box / "out" : "free disk space");
        filledWhileWriting += wasWriting ? 1 : 0;
      }
    }
    QVERIFY(filledWhileWriting >= 2);
  }

  void aSignalThatArrivesTwiceStillCleansUp() {
    if (shell("strace -o /dev/null true").status != 0) SKIP_OUTSIDE_CI("strace is missing, or may not trace here");
    // The flush is held up, so that both signals arrive while the output is staged.
    const ProgramRun run = shell(
        "ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -D -f -o /dev/null -e inject=syncfs:delay_enter=600ms "
        "tdscope-cli convert data out/new & until compgen -G 'out/.*/new/meta.json'; do sleep 0.01; done; "
        "kill $!; until grep -qE '^ShdPnd:\\s+0+$' /proc/$!/status; do :; done; kill $!; wait $!; exit $?");
    QCOMPARE(run.status, 128 + SIGTERM);
    QCOMPARE(listFolder(*m_box / "out"), std::vector<std::string>());
  }

  void aSystemWithoutSyncfsIsFlushedFileByFile() {
    if (shell("strace -o /dev/null true").status != 0) SKIP_OUTSIDE_CI("strace is missing, or may not trace here");
    const std::string whole = wholeOutputOf("convert data out/new");
    QCOMPARE(shell("ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -f -y -o calls -e trace=syncfs,fsync "
                   "-e inject=syncfs:error=ENOSYS tdscope-cli convert data out/new")
                 .status,
             0);
    QCOMPARE(contentOf("out"), whole);
    VERIFY_CONTAINS(shell("grep fsync calls").out, "next/y.memmap");
  }

  void anotherHostsLeftoversGoOnceTheyAreStale() {
    for (const std::string age : {"old", "new"})
      writeFile(*m_box / "out/.tdscope-partial-" + age + "host-abcdef/x", "part");
    shell("touch -d '2 days ago' out/.tdscope-partial-oldhost-abcdef{/x,} out/.tdscope-partial-newhost-abcdef");
    QCOMPARE(shell("tdscope-cli convert data out/new").status, 0);
    COMPARE_TEXT(shell("LC_ALL=C ls -A out").out, ".tdscope-partial-newhost-abcdef\nnew\n");
  }

  void aFullStandardOutputIsAnError() {
    const ProgramRun run = shell("tdscope-cli ls data > /dev/full");
    QCOMPARE(run.status, 2);
    VERIFY_CONTAINS(run.err, "standard output: cannot be written: No space left");
  }
};

TDSCOPE_TEST(WritingFaultsTest);

}  // namespace tdscope::test

#include "writing_faults_test.moc"
