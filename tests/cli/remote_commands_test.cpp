#include <QRegularExpression>

#include "core/actions/sample.h"
#include "core/benchmarks/runner.h"
#include "tests/cli/workspace.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_host.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class RemoteCommandsTest : public QObject {
  Q_OBJECT

  [[nodiscard]] const Workspace& box() const { return *m_box; }
  [[nodiscard]] std::string far(const std::string& name) const { return "far:" + (box() / name); }

  /// Without the host's name and the values that vary from run to run. Equal files can take different amounts of disk,
  /// because the file system counts the blocks in which it lists a file's pieces.
  [[nodiscard]] QString comparable(const ProgramRun& run) const {
    const QRegularExpression varying(
        "(available_bytes|allocated_bytes|private_bytes_change|evidence).:(\\x22[^\\x22]*|-?\\d+)");
    return asText(run.out).remove("far:").replace(varying, "\\1") + QString::number(run.status);
  }

  void startCommand(QProcess& process, const QStringList& arguments) const {
    process.setWorkingDirectory(asText(box().path()));
    process.start(asText(TestHost::program("tdscope-cli")), arguments);
  }

  void expectServerGoneWithoutTrace() const {
    QTRY_VERIFY_WITH_TIMEOUT(!m_host->isServerRunning(), 60'000);
    QCOMPARE(listFolder(*m_host / "tmp"), std::vector<std::string>());
  }

  void expectLostConnection(QProcess& process) const {
    QCOMPARE(process.state(), QProcess::Running);
    m_host->cutTheLink();
    QVERIFY(process.waitForFinished(60'000));
    QCOMPARE(process.exitCode(), 2);
    VERIFY_CONTAINS(process.readAllStandardError().toStdString(), "far: the connection was lost");
    expectServerGoneWithoutTrace();
  }

  static bool hasPartialOutput(const std::string& folder) {
    return std::ranges::any_of(listFolder(folder),
                               [](const std::string& name) { return name.starts_with(".tdscope-partial-"); });
  }

  std::optional<Workspace> m_box;
  std::optional<TestHost> m_host;

 private slots:
  void init() {
    m_box.emplace();
    m_host.emplace();
    save(steps(), box() / "run", {.filledRows = 8});
  }

  void theJsonIsThatOfTheLocalCommand_data() {
    QTest::addColumn<QString>("arguments");
    for (const char* arguments : {"ls @kinds",
                                  "ls @buffer next --index :5",
                                  "ls @nothing",
                                  "show @kinds tokens",
                                  "show @run action --filled",
                                  "stats @buffer --filled",
                                  "stats @kinds",
                                  "check @buffer",
                                  "find @buffer 'isnan(next/reward)'",
                                  "find @run 'no such'",
                                  "episodes @buffer",
                                  "diff @run @buffer",
                                  "like @run @new --batch 7",
                                  "like @run @new --dry-run",
                                  "convert @kinds @new.tdz",
                                  "to @run cpu --dtype float16 --floats-only",
                                  "to @run disk:@new",
                                  "episodes @buffer --pick 1:3 --save @new",
                                  "find @run 'action > 5' --save @new",
                                  "export @buffer pixels --index :3 -o new.npy",
                                  "export @run action -o new.txt",
                                  "report @buffer -o new.html",
                                  "sample @new"})
      QTest::newRow(arguments) << arguments;
  }

  void theJsonIsThatOfTheLocalCommand() {
    QFETCH(const QString, arguments);
    writeSample(box() / "buffer");
    save(everyKind(), box() / "kinds");
    const auto run = [&](const std::string& place) {
      const ProgramRun done = box().cli(QString(arguments).replace('@', asText(place)).toStdString() + " --json");
      return comparable(done) + asText(box().shell("find new* -type f | sort | xargs -r cksum; rm -rf new*").out);
    };
    const QString local = run(box() / "");
    QVERIFY(m_host->logins().isEmpty() && local.startsWith('{'));
    QCOMPARE(run(far("")), local);
    QCOMPARE(m_host->logins().size(), 1);
    expectServerGoneWithoutTrace();
  }

  void devicesAndBenchmarksAreThoseOfTheHost() {
    QCOMPARE(box().answer("devices --host far", "devices"), box().answer("devices", "devices"));
    QCOMPARE(m_host->logins().size(), 1);
    NEEDS_BENCHMARK_PROGRAM();
    const ProgramRun run =
        box().shell("XDG_STATE_HOME=$PWD tdscope-cli bench --seconds 0 --filter open --dataset " + far("run"));
    QVERIFY2(run.status == 0, run.err.c_str());
    VERIFY_CONTAINS(run.out, "dataset/open");
    VERIFY_CONTAINS(box().shell("cat tdscope/benchmarks/*").out, far("run"));
  }

  void aDestinationIsOnTheHostAndSaysSo() {
    VERIFY_CONTAINS(box().cli("convert " + far("run") + " copy").out, "Written to far:" + (*m_host / "home/copy"));
    VERIFY_CONTAINS(box().cli("like " + far("run") + " '~/blank' --dry-run").out, "That is on far.");
    QVERIFY(!fileStatus(box() / "copy"));
    for (const char* path : {"far:copy", "'far:~/copy'", "ssh://far/~/copy"})
      QCOMPARE(box().answer("ls " + std::string(path), "path"), Json("far:" + (*m_host / "home/copy")).dump());
    VERIFY_CONTAINS(box().cli("convert " + far("run") + " other:/tmp/copy").err, "where its source is, which is far");
    VERIFY_CONTAINS(box().cli("convert run " + far("copy")).err, "where its source is, which is this machine");
    VERIFY_CONTAINS(box().cli("diff run " + far("run")).err, "--download");
  }

  void aDownloadIsWhatTheCommandMakesLocally_data() {
    QTest::addColumn<QString>("arguments");
    for (const char* arguments : {"convert @buffer # --index 100:3000", "convert @kinds #",
                                  "convert @buffer #.tdz --index :9", "convert @run #.safetensors",
                                  "episodes @buffer --pick [0,4] --save #", "find @run 'action > 5' --save #.tdz"})
      QTest::newRow(arguments) << arguments;
  }

  void aDownloadIsWhatTheCommandMakesLocally() {
    QFETCH(const QString, arguments);
    writeSample(box() / "buffer");
    save(everyKind(), box() / "kinds");
    const auto run = [&](const std::string& place, const char* output) {
      return box().cli(QString(arguments).replace('@', asText(place)).replace('#', output).toStdString() +
                       " --download");
    };
    QCOMPARE(run(far(""), "fetched/x").status, run("", "local/x").status);
    COMPARE_TEXT(box().shell("diff -r fetched local && echo same").out, "same\n");
    VERIFY_CONTAINS(run(far(""), "fetched/x").err, "exists and is not empty");
    expectServerGoneWithoutTrace();
    QCOMPARE(listFolder(*m_host / "home"), std::vector<std::string>());
  }

  void aDownloadKeepsItsHoles() {
    saveHollow(box() / "hollow", 64 * kGiB);
    patchFile(box() / "hollow/x.memmap", 5 * kGiB, std::string(9 * kMiB + 4, '?'));
    QCOMPARE(box().cli("convert " + far("hollow") + " fetched --download").status, 0);
    QVERIFY(fileStatus(box() / "fetched/x.memmap").value().allocatedBytes < 16 * kMiB);
    QCOMPARE(box().cli("diff hollow fetched").status, 0);
  }

  void hostsAndPathsAreOnlyData() {
    const std::string odd = "-a b;$(touch pwned)`touch pwned`'\"\n:*";
    save(steps(), box() / odd);
    QCOMPARE(box().answer("ls " + shellQuoted(far(odd)), "path"), Json(far(odd)).dump());
    QVERIFY(!m_host->logins().join(' ').contains("pwned"));
    for (const char* address : {"-oProxyCommand=touch:x", "ssh://-oProxyCommand=x/run", "ssh://-l@far/run",
                                "'ssh://a;b/run'", "'ssh://$(x)@far/run'", "ssh://far:-1/run", "'far x:run'"})
      QCOMPARE(box().cli("ls -- " + std::string(address)).status, 2);
    QCOMPARE(m_host->logins().size(), 1);
    VERIFY_CONTAINS(m_host->logins()[0], "-- far sh");
    QVERIFY(!m_host->logins()[0].contains("HostKey") && !m_host->logins()[0].contains("KnownHosts"));
  }

  void aLocalFileOfThatVeryNameWins() {
    save(steps(), box() / "far:run");
    QCOMPARE(box().answer("ls far:run", "path"), Json(box() / "far:run").dump());
    QVERIFY(m_host->logins().isEmpty());
  }

  void aPrefixOrACommandStartsTheServerAndGreetingsAreSkipped() {
    writeFile(*m_host / "bin/enter", "#!/bin/sh\necho Welcome; printf 'no newline'; echo warning >&2; exec \"$@\"\n");
    QCOMPARE(box().shell("chmod +x " + (*m_host / "bin/enter")).status, 0);
    QCOMPARE(box().cli("ls --remote-prefix enter " + far("run")).status, 0);
    VERIFY_CONTAINS(m_host->logins().back(), "-- far enter sh");
    m_host->removeProgram();
    const std::string command = "enter " + TestHost::program("tdscope-cli");
    QCOMPARE(box().shell("TDSCOPE_REMOTE_CLI=" + shellQuoted(command) + " tdscope-cli ls " + far("run")).status, 0);
    const ProgramRun failed = box().cli("ls --remote-prefix no-such-program " + far("run"));
    VERIFY_CONTAINS(failed.err, "far: cannot connect: ");
    VERIFY_CONTAINS(failed.err, "no-such-program: not found");
  }

  /// As Slurm's srun does.
  void aPrefixMayPassOnOnlyWholeLines() {
    writeFile(*m_host / "bin/by-lines", "#!/bin/sh\n\"$@\" | LC_ALL=C grep --text --line-buffered ''\n");
    QCOMPARE(box().shell("chmod +x " + (*m_host / "bin/by-lines")).status, 0);
    QCOMPARE(comparable(box().cli("stats --json --remote-prefix by-lines " + far("run"))),
             comparable(box().cli("stats --json " + (box() / "run"))));
  }

  void onlyTheFirstTaskOfAJobServes() {
    const auto asTask = [&](const std::string& rank) {
      return box().cli("ls --remote-prefix 'env SLURM_PROCID=" + rank + "' " + far("run"));
    };
    QCOMPARE(asTask("0").status, 0);
    VERIFY_CONTAINS(asTask("1").err, "far: cannot connect");
  }

  void anotherVersionOrArchitectureIsSaidPlainly() {
    m_host->removeProgram();
    m_host->makeBundle(box() / "bundle");
    const auto complaint = [&](const std::string& settings = {}) {
      return box().shell("TDSCOPE_BUNDLE=bundle " + settings + " tdscope-cli ls --install-remote " + far("run")).err;
    };
    writeFile(
        *m_host / "bin/tdscope-cli",
        "#!/bin/sh\nif [ $# = 2 ]; then echo 9.9-abc; else printf 'tdscope-login: serving\\t9.9-abc\\n'; cat; fi\n");
    QCOMPARE(box().shell("chmod +x " + (*m_host / "bin/tdscope-cli")).status, 0);
    VERIFY_CONTAINS(complaint("TDSCOPE_REMOTE_CLI=tdscope-cli"),
                    "far: runs tdscope-cli 9.9-abc, but this is version 0.");
    QCOMPARE(box().shell("sed -i 1s/-.*/-old/ bundle/share/tdscope/bundle.txt").status, 0);
    VERIFY_CONTAINS(complaint(), "far: has tdscope-cli 9.9-abc, but this is version 0.");
    VERIFY_CONTAINS(complaint(), "-old; make it again");
    QCOMPARE(box().shell("sed -i '2s/ .*/ riscv64/' bundle/share/tdscope/bundle.txt").status, 0);
    VERIFY_CONTAINS(complaint(), "and the portable bundle is for Linux riscv64");
    QVERIFY(m_host->installed().empty());
  }

  void theBundleIsUploadedOnlyWithConsentAndWholeOrNotAtAll() {
    m_host->removeProgram();
    m_host->makeBundle(box() / "bundle");
    const std::string list = "TDSCOPE_BUNDLE=bundle tdscope-cli ls " + far("run");
    VERIFY_CONTAINS(box().shell(list).err, "--install-remote uploads it into " + (*m_host / "home/.cache/tdscope"));
    VERIFY_CONTAINS(box().shell("echo n | script -qec " + shellQuoted(list) + " /dev/null").out, "[y/N]");

    QCOMPARE(box().shell("cp bundle/share/ballast sound && echo >> bundle/share/ballast").status, 0);
    const ProgramRun damaged = box().shell(list + " --install-remote");
    VERIFY_CONTAINS(damaged.err, "the upload failed, and nothing was installed");
    VERIFY_CONTAINS(damaged.err, "did NOT match");
    QVERIFY(m_host->installed().empty());

    QCOMPARE(box().shell("mv sound bundle/share/ballast").status, 0);
    // The link ends in the middle of the archive.
    const std::string failing = "dd bs=4096 count=200 2> /dev/null | " + m_host->sshCommand();
    VERIFY_CONTAINS(box().shell("TDSCOPE_SSH=" + shellQuoted(failing) + " " + list + " --install-remote").err,
                    "the upload failed");
    QTRY_VERIFY_WITH_TIMEOUT(m_host->installed().empty(), 60'000);

    const qsizetype before = m_host->logins().size();
    QCOMPARE(box().shell(list + " --install-remote").status, 0);
    QCOMPARE(m_host->logins().size(), before + 1);
    QCOMPARE(m_host->installed().size(), 1U);
    QVERIFY(m_host->installed()[0].starts_with(trim(box().cli("serve --identify").out)));
    QCOMPARE(box().shell("rm -r bundle; tdscope-cli ls " + far("run")).status, 0);
  }

  void uploadsThatAreNoLongerUsedAreRemoved() {
    const auto plant = [&](const std::string& name, int days) {
      const std::string folder = *m_host / "home/.cache/tdscope/server/" + name;
      writeFile(folder + "/bin/tdscope-cli", "");
      std::filesystem::last_write_time(folder, std::filesystem::file_time_type::clock::now() - std::chrono::days(days));
    };
    plant("old", 40);
    plant("recent", 2);
    QCOMPARE(box().cli("ls " + far("run")).status, 0);
    QCOMPARE(m_host->installed(), std::vector<std::string>{"recent"});
    for (const int days : {3, 4, 5, 6}) plant(std::to_string(days), days);
    QCOMPARE(box().cli("ls " + far("run")).status, 0);
    QCOMPARE(m_host->installed(), (std::vector<std::string>{"3", "4", "5", "recent"}));
  }

  void itNeverBecomesTheUsersSharedConnection() {
    QCOMPARE(box().cli("ls " + far("run")).status, 0);
    VERIFY_CONTAINS(m_host->logins().back(), "ControlMaster=no");
    if (TestHost::usesRealSsh())
      QVERIFY(!fileStatus(parentPath(qgetenv("TDSCOPE_TEST_SSH_CONFIG").toStdString()) + "/master"));
  }

  void aCutDuringAScanEndsBothSides() {
    saveHollow(box() / "hollow", 1024 * kGiB);
    QProcess scan;
    startCommand(scan, {"stats", asText(far("hollow")), "y", "--derive", "y = x + 1"});
    QTRY_VERIFY_WITH_TIMEOUT(m_host->serverTicks() > 50, 60'000);
    expectLostConnection(scan);
  }

  void aCutDuringAWriteLeavesNothing() {
    saveHollow(box() / "hollow", 4 * kGiB);
    QProcess copy;
    startCommand(copy, {"convert", asText(far("hollow")), "copy", "--derive", "y = x + 1"});
    QVERIFY(QTest::qWaitFor([&] { return hasPartialOutput(*m_host / "home"); }, 60'000));
    expectLostConnection(copy);
    QCOMPARE(listFolder(*m_host / "home"), std::vector<std::string>());
  }

  void aCutDuringADownloadLeavesNothingOnEitherSide() {
    TensorDict noise;
    noise.set({"x"}, tensorOf(Dice(1).bytes(16 * kMiB), DType::UInt8));
    save(noise, box() / "noise");
    // A link that is slow enough for the download not to finish first.
    const std::string slow = "slow() { " + m_host->sshCommand() +
                             " \"$@\" | while LC_ALL=C dd bs=16k count=1 2>&1 >&3 | grep -Eq '^(0.1|1.0)'; do sleep "
                             "0.05; done; } 3>&1; slow";
    qputenv("TDSCOPE_SSH", slow.c_str());
    QProcess copy;
    startCommand(copy, {"export", asText(far("noise")), "x", "-o", "x.bin"});
    QVERIFY(QTest::qWaitFor([&] { return hasPartialOutput(box().path()); }, 60'000));
    expectLostConnection(copy);
    QCOMPARE(listFolder(box().path()), (std::vector<std::string>{"noise", "run"}));
  }

  void aClientThatIsKilledTakesItsServerAlong() {
    saveHollow(box() / "hollow", 1024 * kGiB);
    QProcess scan;
    startCommand(scan, {"stats", asText(far("hollow")), "y", "--derive", "y = x + 1"});
    QTRY_VERIFY_WITH_TIMEOUT(m_host->serverTicks() > 50, 60'000);
    scan.kill();
    QVERIFY(scan.waitForFinished());
    QTRY_VERIFY_WITH_TIMEOUT(!m_host->isServerRunning(), 60'000);
  }

  void theServerRefusesNonsenseAndOpensNoSocket() {
    VERIFY_CONTAINS(box().shell("yes | tdscope-cli serve").err, "not a frame");
    const std::string traced = "strace -f -e trace=%network -o " + (box() / "calls") + " tdscope-cli";
    QCOMPARE(box()
                 .shell("ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 TDSCOPE_REMOTE_CLI=" + shellQuoted(traced) +
                        " tdscope-cli stats " + far("run"))
                 .status,
             0);
    QTRY_VERIFY_WITH_TIMEOUT(!m_host->isServerRunning(), 60'000);
    VERIFY_CONTAINS(readFile(box() / "calls"), "exited with 0");
    QVERIFY(!asText(readFile(box() / "calls")).contains("socket("));
  }
};

TDSCOPE_TEST(RemoteCommandsTest);

}  // namespace tdscope::test

#include "remote_commands_test.moc"
