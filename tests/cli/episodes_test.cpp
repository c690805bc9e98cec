#include "tests/cli/workspace.h"
#include "tests/support/step_fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class EpisodeCommandsTest : public QObject {
  Q_OBJECT

  /// One member of each episode, as JSON.
  static std::string each(const Json& answer, std::string_view name, std::string_view list = "episodes") {
    Json::Array members;
    for (const Json& episode : *answer.get<Json::Array>(list)) members.push_back(*episode.find(name));
    return Json(members).dump();
  }

 private slots:
  void reviewsMarksAndSaves() {
    const Workspace here;
    save(demonstrations(), here / "demos");
    const Json best = here.cli("episodes demos --column task --sort return --descending --pick :2 --json").json();
    COMPARE_TEXT(each(best, "name"), R"(["demo_10","demo_2"])");
    COMPARE_TEXT(best.find("layout")->dump(), R"("robomimic")");
    QCOMPARE(here.cli("episodes demos --column task --where 'contains(task, \"push\")' --mark drop --note $'a\\e[2Jb'")
                 .status,
             0);
    const ProgramRun table = here.cli("episodes demos --export-marks marks.json");
    VERIFY_CONTAINS(table.out, "drop");
    QVERIFY(table.out.find('\x1b') == std::string::npos);
    const Json marks = Json::parse(readFile(here / "marks.json"));
    COMPARE_TEXT(each(marks, "name") + each(marks, "mark"), R"(["demo_2"]["drop"])");
    VERIFY_CONTAINS(here.cli("episodes demos --export-marks marks.json").err, "exists");
    VERIFY_CONTAINS(here.cli("episodes demos --mark maybe").err, "keep, drop or none");

    VERIFY_CONTAINS(here.cli("episodes demos --where 'not dropped' --same-layout --save kept.hdf5").out, "import h5py");
    COMPARE_TEXT(each(here.cli("episodes kept.hdf5 --json").json(), "name"), R"(["demo_0","demo_10"])");
    VERIFY_CONTAINS(here.cli("episodes demos --where 'return < 0' --save none").err, "no episodes");

    const ProgramRun saved = here.cli("episodes demos --save all --capacity 50 --json");
    VERIFY_CONTAINS(saved.err, "1 more is marked as dropped");
    COMPARE_TEXT(saved.json().find("saved")->dump(), R"({"episodes":2,"steps":5,"dropped":1})");
    COMPARE_TEXT(here.answer("episodes all", "capacity"), "50");
    VERIFY_CONTAINS(here.answer("episodes demos --with-dropped --save whole", "saved"), R"("episodes":3,)");
  }

  void otherCommandsSeeTheStoredTreeOrTheSteps() {
    const Workspace here;
    save(demonstrations(), here / "demos");
    COMPARE_TEXT(here.cli("ls demos --json").field({"data", "demo_2", "rewards"}, "shape"), "[4]");
    COMPARE_TEXT(here.cli("ls demos --steps --json").field({"rewards"}, "shape"), "[10]");
    COMPARE_TEXT(here.answer("find demos 'rewards > 6'", "count"), "3");
  }

  void prioritiesAreALeaf() {
    const Workspace here;
    save(steps(), here / "run");
    QCOMPARE(here.cli("episodes run --save buffer").status, 0);
    std::vector<double> tree(32);
    tree[3] = 3;
    writeFile(here / "buffer/sampler/sumtree.memmap", bytesOf(tree));
    writeFile(here / "buffer/sampler/sampler_metadata.json", R"({"_alpha": 0.5, "_eps": 1})");
    COMPARE_TEXT(here.answer("find buffer --with-sampler 'sampler/priority == 8'", "count"), "1");
    writeFile(here / "buffer/sampler/sumtree.memmap", "short");
    const ProgramRun listed = here.cli("ls buffer --with-sampler");
    VERIFY_CONTAINS(listed.out + listed.err, "has fewer slots");
    VERIFY_CONTAINS(listed.out, "observation");
  }

  void givesFfmpegTheCamerasSideBySide() {
    const Workspace here;
    save(demonstrations(), here / "demos");
    const auto withFfmpeg = [&](const std::string& script, const std::string& options) {
      writeFile(here / "bin/ffmpeg", "#!/bin/bash\n" + script);
      return here.shell("chmod +x bin/ffmpeg; PATH=$PWD/bin:$PATH tdscope-cli episodes demos " + options);
    };
    const std::string copies = "echo \"$@\" > arguments; last=${!#}; cat > \"${last#file:}\"";
    QCOMPARE(withFfmpeg(copies, "--pick 1 --fps 12 --video=-one.gif").status, 0);
    VERIFY_CONTAINS(readFile(here / "arguments"), "-s 16x8 -r 12");
    const std::string frames = readFile(here / "-one.gif");
    QCOMPARE(frames.size(), std::size_t{4} * 16 * 8 * 4);
    for (const std::size_t camera : {0U, 1U}) COMPARE_TEXT(frames.substr(camera * 8 * 4, 3), "BA@");  // 66, 65, 64

    VERIFY_CONTAINS(withFfmpeg("echo no such codec >&2; exit 1", "--pick 1 --video a.mp4").err, "no such codec");
    QVERIFY(!fileStatus(here / "a.mp4"));
    VERIFY_CONTAINS(withFfmpeg(copies, "--video a.mp4").err, "3 are listed");
    VERIFY_CONTAINS(withFfmpeg(copies, "--pick 0 --video a.avi").err, ".mp4, .webm or .gif");
    VERIFY_CONTAINS(withFfmpeg(copies, "--pick 0 --video a.mp4 --camera rewards").err, "has no picture");
    VERIFY_CONTAINS(here.shell("PATH=${PATH%%:*} tdscope-cli episodes demos --pick 0 --video a.mp4").err,
                    "needs ffmpeg");
  }

  void watchTellsOfEachEpisodeOnceThroughAWrap() {
    const Workspace here;
    RingWriter ring(here / "ring", 10);
    QProcess watch;
    watch.start(QCoreApplication::applicationDirPath() + "/tdscope-cli", {"watch", asText(here / "ring"), "--json"});
    const auto stop = qScopeGuard([&] {
      watch.kill();
      watch.waitForFinished();
    });
    std::string seen;
    const auto readUntil = [&](const char* name, std::int64_t value) {
      while (watch.canReadLine() || watch.waitForReadyRead(60'000)) {
        if (!watch.canReadLine()) continue;
        const Json line = Json::parse(watch.readLine().toStdString());
        for (const Json& episode : *line.get<Json::Array>("ended")) seen += episode.find("length")->dump();
        for (const Json& problem : *line.get<Json::Array>("problems")) seen += *problem.get<std::string>("message");
        if (line.wholeNumber(name) == value) return;
      }
      QFAIL(watch.readAllStandardError().constData());
    };
    // The watcher is stopped meanwhile, so that it sees each batch whole.
    const auto write = [&](std::string_view steps) {
      ::kill(static_cast<pid_t>(watch.processId()), SIGSTOP);
      ring.write(steps);
      ::kill(static_cast<pid_t>(watch.processId()), SIGCONT);
    };
    readUntil("length", 0);
    write("..");
    readUntil("length", 2);
    write("d...d.");
    readUntil("length", 8);
    write("d.n");
    readUntil("oldest_row", 1);
    COMPARE_TEXT(seen, "3421 new NaN, first at [0]");
  }

  void watchPrintsLinesAndRefusesAWrongPath() {
    const Workspace here;
    save(steps(), here / "run", {.filledRows = 6});
    const ProgramRun run = here.cli("watch run --count 1");
    QCOMPARE(run.status, 0);
    VERIFY_CONTAINS(run.out, "6 of 10 rows filled");
    QCOMPARE(here.cli("watch missing").status, 2);
  }
};

TDSCOPE_TEST(EpisodeCommandsTest);

}  // namespace tdscope::test

#include "episodes_test.moc"
