#include <filesystem>

#include "tests/cli/run_program.h"
#include "tests/fuzz/sample_files.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class LimitsTest : public QObject {
  Q_OBJECT

  static std::string repeated(std::string_view text, std::int64_t count) {
    std::string whole;
    while (count-- > 0) whole += text;
    return whole;
  }

  static std::string leafMeta(const std::string& shape, const std::string& more = "") {
    return R"({"shape": [], "x": {"dtype": "torch.uint8", "shape": )" + shape + more + "}}";
  }

  template <typename Number>
  static std::string bytesOfNumber(Number number) {
    return std::string(bytesOf(std::vector{number}));
  }

  void write(const std::string& name, std::string_view content) const { writeFile(*m_box / name, content); }
  void grow(const std::string& name, std::int64_t byteSize) const {
    std::filesystem::resize_file(*m_box / name, static_cast<std::uintmax_t>(byteSize));
  }

  /// The time is printed and not judged.
  void refuses(const std::string& arguments, const std::string& reason) const {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    const std::string cap;  // a sanitizer reserves terabytes
#else
    const std::string cap = "ulimit -v 1048576; ";
#endif
    ProgramRun run;
    QBENCHMARK_ONCE { run = runShell(m_box->path(), cap + "tdscope-cli " + arguments); }
    VERIFY_CONTAINS(run.err + run.out.substr(0, kMiB), reason);
    QVERIFY(run.status >= 0 && run.status <= 2);
  }

  std::optional<Sandbox> m_box;

 private slots:
  void init() {
    m_box.emplace();
    save(steps(), *m_box / "data");
  }

  void bytesOfATensor() {
    write("in/meta.json", leafMeta("[1073741824, 1073741825]"));
    refuses("ls in", "limit of 1");
  }

  void dimensions() {
    write("in/meta.json", leafMeta("[" + repeated("1,", 1'000'000) + "1]"));
    refuses("ls in", "limit of 64");
  }

  void nestedDicts() {
    for (int depth = 0; depth < 203; ++depth)
      write("in/" + repeated("d/", depth) + "meta.json", R"({"shape": [], "d": {"type": "TensorDict"}})");
    refuses("ls in", "nested deeper than the limit of 200");
  }

  void nestedJson() {
    write("in/meta.json", repeated("[", 1'000'000) + repeated("]", 1'000'000));
    refuses("ls in", "limit of 512");
  }

  void valuesOfJson() {
    write("in/meta.json", "[" + repeated(repeated("0,", 1000), 20'001) + "0]");
    refuses("ls in", "limit of 20,000,000 values");
  }

  void entriesThatLinksRepeat() {
    for (int depth = 0; depth < 30; ++depth) {
      const std::string folder = "in/" + repeated("a/", depth);
      write(folder + "meta.json", R"({"shape": [], "a": {"type": "TensorDict"}, "b": {"type": "TensorDict"}})");
      std::filesystem::create_directory_symlink("a", *m_box / (folder + "b"));
    }
    refuses("ls in", "links repeat entries past the limit of 1,000,000");
  }

  void metadataFile() {
    write("in/meta.json", "{");
    grow("in/meta.json", 100 * kGiB);
    refuses("ls in", "limit of 256 MiB");
  }

  void safetensorsHeader() {
    write("in", bytesOfNumber(257 * kMiB) + "{}");
    grow("in", 258 * kMiB);
    refuses("ls in", "limit of 256 MiB");
  }

  void consolidatedMetadata() {
    write("in", R"({"cls")");
    patchFile(*m_box / "in", 257 * kMiB - 1, "}" + bytesOfNumber(257 * kMiB));
    refuses("ls in", "limit of 256 MiB");
  }

  void zipDirectory() {
    std::string zip = zipOf({{"meta.json", "{}"}});
    write("in", zip.replace(zip.size() - 10, 4, bytesOfNumber(std::uint32_t{257 * kMiB})));
    refuses("ls in", "limit of 256 MiB");
  }

  void npyHeader() {
    write("in", std::string("\x93NUMPY\x02\0", 8) + bytesOfNumber(std::uint32_t{kGiB}));
    refuses("ls in", "limit of 1 MiB");
  }

  void objectsOfAPickle() {
    write("in", torchFileOf(repeated("N0", 4'000'001) + "N"));
    refuses("ls in", "limit of 4,000,000 objects");
  }

  void entriesThatAPickleUnfoldsInto() {
    write("in", torchFileOf("N" + repeated("2\x86", 60)));  // a pair of the same pair, and so on
    refuses("ls in", "limit of 1,000,000 entries");
  }

  void compressionRatio() {
    std::string zip = zipOf({{"x.npy", "x"}}, Packing::Deflate);
    write("in", zip.replace(zip.find("PK\x01\x02") + 24, 4, bytesOfNumber(std::uint32_t{kGiB})));
    refuses("ls in", "limit of 2000000 times its size");
  }

  void lzmaDictionary() {
    std::string zip = zipOf({{"x.npy", "x"}}, Packing::Lzma);
    write("in", zip.replace(zip.find("x.npy") + 10, 4, bytesOfNumber(std::uint32_t{kGiB})));
    refuses("ls in", "dictionary is past the limit of 256 MiB");
  }

  void stepsOfACompactBuffer() {
    save({{}, {{"_storage_shape", Value(Shape{100000001})}, {"is_full", Value(true)}, {"shift", Value(0)}}},
         *m_box / "in");
    write("in/storage_metadata.json", "{}");
    refuses("ls in", "limit of 100,000,000 steps");
  }

  void membersOfAResizedStack() {
    save(TensorDict::lazyStack({steps(), steps()}, 0), *m_box / "in");
    refuses("like in new --batch 100001,10", "limit of 100,000");
  }

  void componentsOfAResizedJaggedLeaf() {
    save({{2}, {{"x", Jagged(counting({3}), 1, {1, 2})}}}, *m_box / "in");
    refuses("like in new --batch 10000001", "limit of 10,000,000");
  }

  void valuesOfShowJson() {
    write("in/meta.json", leafMeta("[10000001]"));
    writeSparseFile(*m_box / "in/x.memmap", 10'000'001);
    refuses("show in x --json", "limit of 10,000,000 values");
  }

  void operatorsOfAnExpression() { refuses("find data '" + repeated("(", 50'000) + "'", "limit of 200"); }

  void weightOfLinear() {
    write("in/meta.json", leafMeta("[2049, 2049]"));
    writeSparseFile(*m_box / "in/x.memmap", 2049 * 2049);
    refuses("ls in --derive 'y = linear(x, x)'", "4,194,304");
  }

  void rowsThatFindSaves() {
    QCOMPARE(runShell(m_box->path(), "tdscope-cli like data in --select next/done --batch 10000001").status, 0);
    refuses("find in 'not next/done' --save new", "at most 10,000,000 can be saved");
  }

  void bytesOfAResultsFile() {
    writeSparseFile(*m_box / "in.json", kGiB);
    refuses("bench --results in.json", "limit of 512 MiB");
  }

  void entriesOfAResultsFile() {
    std::string cases;
    for (int i = 0; i <= 20'000; ++i)
      cases += R"({"real_time": 1, "time_unit": "ns", "name": )" + ('"' + std::to_string(i)) + "\"},";
    write("in.json", R"({"benchmarks": [)" + cases.substr(0, cases.size() - 1) + "]}");
    refuses("bench --results in.json", "limit of 20,000");
  }
};

TDSCOPE_TEST(LimitsTest);

}  // namespace tdscope::test

#include "limits_test.moc"
