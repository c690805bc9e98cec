// Numbers, keys, dtypes and operators mean what they mean in Python and torch.

#include <filesystem>

#include "tests/cli/workspace.h"
#include "tests/fuzz/sample_files.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class AsInPythonTest : public QObject {
  Q_OBJECT

  static constexpr std::int64_t kPastDoubles = std::int64_t{1} << 60;

  static Tensor pastDoubles(std::vector<std::int64_t> offsets) {
    for (std::int64_t& offset : offsets) offset += kPastDoubles;
    return tensorOf(offsets, DType::Int64);
  }

 private slots:
  void largeIntegersCompareExactly() {
    const Workspace box;
    save(TensorDict({4}, {{"t", pastDoubles({0, 1, 2, 3})}, {"u", pastDoubles({0, 2, 2, 2})}}), box / "data");
    COMPARE_TEXT(box.answer("find data 't == " + std::to_string(kPastDoubles + 1) + "'", "rows"), "[[1]]");
    COMPARE_TEXT(box.answer("find data 't > u'", "rows"), "[[3]]");
    COMPARE_TEXT(box.answer("find data 'u - t == 1'", "rows"), "[[1]]");
  }

  void largeIntegersHaveTheirOwnSpread() {
    const Workspace box;
    std::vector<std::int64_t> offsets(100'003);
    for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] = static_cast<std::int64_t>(3 * i / offsets.size());
    save(TensorDict({}, {{"t", pastDoubles(offsets)}, {"small", tensorOf(offsets, DType::Int64)}}), box / "data");
    const ProgramRun run = box.cli("stats data --json");
    const auto spreadOf = [&](const char* key) { return *Json::parse(run.field({key}, "stats")).get<double>("std"); };
    QCOMPARE(spreadOf("t"), spreadOf("small"));
  }

  void largeIdsTellEpisodesApartAndCheckSeesABreak() {
    const Workspace box;
    TensorDict dict(DictTraits{{4}});
    dict.set({"collector", "traj_ids"}, pastDoubles({0, 0, 1, 1}));
    dict.set({"time"}, pastDoubles({1, 2, 5, 7}));
    dict.set({"next", "time"}, pastDoubles({2, 3, 6, 8}));
    dict.set({"next", "done"}, tensorOf<std::uint8_t>({0, 0, 0, 1}, DType::Bool));
    save(dict, box / "data");
    QCOMPARE(box.cli("episodes data --json").json().get<Json::Array>("episodes")->size(), 2U);
    VERIFY_CONTAINS(box.cli("check data").out, "differs from the following step's time in 1 step, first at [2]");
  }

  void aConstantTakesTheDtypeThatItMeets() {
    const Workspace box;
    const std::uint16_t halfOfPointOne = 0x2E66;
    save(TensorDict({2}, {{"x", tensorOf<float>({0.4F, 0.5F}, DType::Float32)},
                          {"h", tensorOf<std::uint16_t>({halfOfPointOne, 0}, DType::Float16)}}),
         box / "data");
    COMPARE_TEXT(box.answer("find data 'x == 0.4'", "rows"), "[[0]]");
    COMPARE_TEXT(box.answer("find data 'abs(x) > 0.4'", "rows"), "[[1]]");
    COMPARE_TEXT(box.answer("find data 'h < 0.1'", "rows"), "[[1]]");
  }

  void keysOperatorsAndDtypesAreTakenAsTyped() {
    const Workspace box;
    save(steps(), box / "data");
    for (const std::string key : {"next.reward", "\"('next', 'reward')\""})
      COMPARE_TEXT(box.answer("show data " + key + " --index 3", "values"), "[3.0]");
    COMPARE_TEXT(box.answer("find data '(action < 2) | (action > 8)'", "rows"), "[[0],[1],[9]]");
    COMPARE_TEXT(box.answer("find data '(action < 2) & ~next/done'", "rows"), "[[0]]");
    COMPARE_TEXT(box.answer("find data 'torch.abs(action) // 4 == 2'", "rows"), "[[8],[9]]");
    COMPARE_TEXT(box.cli("to data ram --dtype bf16 --no-floats-only --dry-run --json").field({"action"}, "dtype"),
                 "\"bfloat16\"");
  }

  void aTildeIsTheHomeFolderWhereTheShellLeavesIt() {
    const Workspace box;
    save(steps(), box / "data");
    makeFolder(box / "home");
    QCOMPARE(box.shell("export HOME=$PWD/home; tdscope-cli to data 'disk:~/copy' && "
                       "tdscope-cli export data action --output=~/x.npy")
                 .status,
             0);
    QVERIFY(std::filesystem::exists(box / "home/copy/meta.json") && std::filesystem::exists(box / "home/x.npy"));
  }

  void diffGroupsDottedNames() {
    const Workspace box;
    TensorDict dict;
    dict.set({"layer", "weight"}, counting({3}));
    save(dict, box / "data");
    QCOMPARE(box.cli("convert data flat.safetensors").status, 0);
    QCOMPARE(box.cli("diff data flat.safetensors").status, 1);
    QCOMPARE(box.cli("diff data flat.safetensors --group-dots").status, 0);
  }

  void aStringForEachRowIsOneValue() {
    const Workspace box;
    writeFile(
        box / "x.consolidated",
        consolidatedOf(countingInts(2),
                       "{\"cls\":\"TensorDict\",\"non_tensors\":{},\"leaves\":{\"x\":[\"torch.int32\",[2],0,8,0]},"
                       "\"cls_metadata\":{\"batch_size\":[2]},\"task\":{\"cls\":\"NonTensorStack\",\"leaves\":{},"
                       "\"non_tensors\":{\"0\":[\"push\",[],null],\"1\":[\"pull\",[],null]},"
                       "\"cls_metadata\":{\"stack_dim\":0}}}"));
    COMPARE_TEXT(box.cli("ls x.consolidated --json").field({"task"}, "value"), "[\"push\",\"pull\"]");
  }

  void aStacksMembersMayDifferInLength() {
    const Workspace box;
    for (const std::int64_t length : {2, 3})
      save(TensorDict({length}, {{"x", counting({length})}}), box / (length == 2 ? "0" : "1"));
    writeFile(box / "meta.json", "{\"_type\": \"<class 'tensordict._lazy.LazyStackedTensorDict'>\", \"stack_dim\": 0}");
    COMPARE_TEXT(box.answer("show . 1/x", "values"), "[0,1,2]");
    QCOMPARE(box.cli("check .").status, 0);
  }

  void benchmarksOfOneNameStayApart() {
    const Workspace box;
    const auto result = [](const char* owner) -> Json {
      return Json::Object{{"name", "test_get"},
                          {"fullname", std::string("test_a.py::") + owner + "::test_get"},
                          {"stats", Json::Object{{"mean", 0.5}, {"max", 0.5}, {"rounds", 5}, {"ops", 2.0}}}};
    };
    writeFile(box / "run.json", Json(Json::Object{{"machine_info", Json::Object()},
                                                  {"benchmarks", Json::Array{result("Small"), result("Large")}}})
                                    .dump());
    COMPARE_TEXT(box.answer("bench --results run.json --baseline run.json", "total"), "2");
  }
};

TDSCOPE_TEST(AsInPythonTest);

}  // namespace tdscope::test

#include "as_in_python_test.moc"
