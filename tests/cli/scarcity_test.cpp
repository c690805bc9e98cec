// What the commands do with little memory, and with data that they could not afford to read. How fast they are is
// for the benchmarks to say: here a wrong order of growth shows as a hang.

#include "core/tensor/sources/derived.h"
#include "tests/cli/workspace.h"
#include "tests/fuzz/sample_files.h"
#include "tests/support/test_registry.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define NEEDS_MEMORY_LIMITS() QSKIP("a sanitizer reserves more memory than any limit here allows")
#else
#define NEEDS_MEMORY_LIMITS() static_cast<void>(0)
#endif

namespace tdscope::test {

class ScarcityTest : public QObject {
  Q_OBJECT

  static void saveOneStepEpisodes(std::int64_t count, const std::string& path) {
    TensorDict dict(DictTraits{{count}});
    dict.set({"next", "done"}, tensorOf(std::vector<std::uint8_t>(static_cast<std::size_t>(count), 1), DType::Bool));
    dict.set({"next", "reward"}, castLazily(dict.tensor({"next", "done"}), DType::Float32));
    save(dict, path);
  }

 private slots:
  void aMillionEpisodesAreListedInLittleMemory() {
    NEEDS_MEMORY_LIMITS();
    const Workspace box;
    saveOneStepEpisodes(1'000'000, box / "data");
    const ProgramRun run = box.shell(
        "ulimit -d $((120000 + 5000 * $(nproc))); tdscope-cli episodes data --json | tr '{' '\\n' | grep -c return");
    COMPARE_TEXT(run.out + run.err, "1000000\n");
  }

  void runningOutOfMemoryIsAFailureWithAMessage_data() {
    QTest::addColumn<QString>("command");
    for (const char* command : {"ls data", "stats data", "check data", "episodes data", "find data next/done",
                                "diff data data", "report data -o out", "convert data out", "to data ram"})
      QTest::newRow(command) << command;
  }
  void runningOutOfMemoryIsAFailureWithAMessage() {
    NEEDS_MEMORY_LIMITS();
    QFETCH(QString, command);
    const Workspace box;
    saveOneStepEpisodes(200'000, box / "data");
    const auto runWithin = [&](const std::string& limit) {
      return box.shell("rm -rf out; ulimit " + limit + "; tdscope-cli " + command.toStdString() +
                       " > /dev/null; exit $?");
    };
    for (const std::string option : {"-d ", "-v "}) {
      int failures = 0;
      for (std::int64_t limitKiB = 2048;; limitKiB += limitKiB / 16) {
        const std::string limit = option + std::to_string(limitKiB);
        const ProgramRun run = runWithin(limit);
        if (run.status == 0) break;
        // With so little, the system cannot load the program, or oneTBB dies in its initialiser before main().
        if (run.status != 2 && box.shell("ulimit " + limit + "; tdscope-cli --version; exit $?").status > 2) continue;
        if (run.status == 127) continue;
        QVERIFY2(run.status == 2 && run.err.starts_with("tdscope-cli: "), (limit + ": " + run.err).c_str());
        ++failures;
      }
      QVERIFY(failures > 0);
    }
  }

  void holesAreNotRead() {
    const Workspace box;
    TensorDict dict = steps();
    dict.set({"next", "pixels"}, dict.tensor({"pixels"}));
    save(dict, box / "model");
    const std::string rows = "20000000000";  // 3 TiB
    QCOMPARE(box.cli("like model huge --batch " + rows).status, 0);
    patchFile(box / "huge/next/pixels.memmap", 72 * 10'000'000'000, "\x01");
    VERIFY_CONTAINS(box.cli("check huge --length " + rows).out, "pixels in 1 step, first at [10000000000]");
    QCOMPARE(box.cli("report huge -o x.html --length " + rows).status, 0);
    VERIFY_CONTAINS(readFile(box / "x.html"), "pixels in 1 step");
  }

  void aWideRowsMeanIsFoundOnce() {
    const Workspace box;
    const std::int64_t width = 16 * kMiB;
    std::vector<std::uint8_t> row(width, 2);
    row.front() = 1;
    row.back() = 3;
    save(TensorDict({1}, {{"x", tensorOf(row, DType::UInt8, Shape{1, width})}}), box / "data");
    COMPARE_TEXT(box.answer("find data 'sum(abs(x - mean(x))) == 2'", "count"), "1");
  }

  void aFortranOrderArrayReadsAsItsTranspose() {
    const Workspace box;
    const std::int32_t rows = 1500;
    const std::int32_t columns = 700;
    writeFile(box / "x.npy",
              npyOf("{'descr': '<i4', 'fortran_order': True, 'shape': (1500, 700), }", countingInts(rows * columns)));
    std::vector<std::int32_t> inRowOrder;
    for (std::int32_t i = 0; i < rows * columns; ++i) inRowOrder.push_back(i % columns * rows + i / columns);
    const Tensor plain = tensorOf(inRowOrder, DType::Int32, Shape{rows, columns});
    save(TensorDict({}, {{"x", plain}}), box / "plain");
    QCOMPARE(box.cli("diff x.npy plain").status, 0);
    QCOMPARE(box.cli("convert x.npy copy").status, 0);
    QVERIFY(readFile(box / "copy/x.memmap") == bytesOf(inRowOrder));
    COMPARE_TEXT(box.cli("stats x.npy --json").field({"x"}, "stats"),
                 box.cli("stats plain --json").field({"x"}, "stats"));
  }
};

TDSCOPE_TEST(ScarcityTest);

}  // namespace tdscope::test

#include "scarcity_test.moc"
