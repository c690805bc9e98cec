#include "core/actions/move.h"

#include <csignal>
#include <filesystem>

#include "core/analysis/statistics.h"
#include "core/device/opencl_context.h"
#include "core/device/registry.h"
#include "core/dict/select_keys.h"
#include "core/dict/walk.h"
#include "core/open/open.h"
#include "core/tensor/sources/derived.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class MoveTest : public QObject {
  Q_OBJECT

  static std::vector<std::string> allDevices() {
    return {"cpu", "ram", "pinned", "shm", "disk:", "meta", "opencl:0", "cuda:0", "cuda-mapped:0"};
  }

  /// Gives each move to disk a folder of its own.
  MoveRequest requestFor(const std::string& device, std::optional<DType> dtype = std::nullopt) {
    return {.device = device == "disk:" ? device + m_box / std::to_string(m_folders++) : device,
            .dtype = dtype,
            .floatsOnly = false,
            .allowsLoss = true};
  }

  static std::vector<std::string> lossesOfCast(const TensorDict& dict, DType dtype) {
    std::vector<std::string> lost;
    const Plan plan = planMove(*inMemory(dict), {.dtype = dtype, .floatsOnly = false}, {}, true);
    for (const Loss& loss : plan.caveats.losses)
      lost.push_back(formatKey(loss.key) + ": " + (loss.detail.empty() ? loss.reason : loss.detail));
    return lost;
  }

  /// Worked out from the table of devices in the manual, not by the code under test.
  static StorageKind expectedStorage(const std::string& device, StorageKind before, bool cast) {
    if (device == "cpu") return cast || before == StorageKind::Device ? StorageKind::Private : before;
    if (device == "cuda-mapped:0") return !cast && before == StorageKind::Mapped ? before : StorageKind::Device;
    if (device == "opencl:0")
      return !cast && before == StorageKind::Mapped && OpenClContext::of(0).sharesHostMemory() ? StorageKind::Mapped
                                                                                               : StorageKind::Device;
    const std::map<std::string, StorageKind> fixed{{"ram", StorageKind::Private}, {"pinned", StorageKind::Pinned},
                                                   {"shm", StorageKind::Shared},  {"disk:", StorageKind::Mapped},
                                                   {"meta", StorageKind::None},   {"cuda:0", StorageKind::Device}};
    return fixed.at(device);
  }

  void checkMove(const Dataset& source, const std::string& device, std::optional<DType> dtype) {
    const MoveRequest request = requestFor(device, dtype);
    const Plan plan = planMove(source, request);
    const Outcome outcome = runMove(source, request);
    QCOMPARE(outcome.plan.contradictions(), std::vector<std::string>());
    QCOMPARE(plan.leaves.size(), leavesOf(source.root).size());
    for (std::size_t i = 0; i < plan.leaves.size(); ++i) {
      const Key& key = plan.leaves[i].key;
      const Tensor before = resolveValues(source, {key});
      const Tensor after = resolveValues(*outcome.result, {key});
      const StorageKind expected = expectedStorage(device, before.storage().kind, dtype && dtype != before.dtype());
      QCOMPARE(plan.leaves[i].after.storage, expected);
      QCOMPARE(outcome.plan.leaves[i].observed.value().storage, expected);
      QVERIFY(after.dtype() == dtype.value_or(before.dtype()) && after.shape() == before.shape());
      if (device != "meta")
        QVERIFY(realsOf(after) == realsOf(before) && realsOf(after) == realsOf(*Node(mixedLeaves()).at(key).values()));
    }
  }

  static TensorDict mixedLeaves() {
    TensorDict dict = steps();
    dict.set({"hollow"}, counting({10, 0}));
    dict.set({"tokens"},
             Jagged(counting({55}, DType::Int16), 1, valuesOf<std::int64_t>(counting({11})[parseIndex("1:")])));
    return dict;
  }

  /// Ones, then a hole, then ones.
  static DatasetPtr largeLeaf(const std::string& path, std::int64_t byteSize) {
    const Tensor ones = tensorOf(std::vector<float>(static_cast<std::size_t>(byteSize / 16), 1), DType::Float32);
    TensorDict dict;
    dict.set({"x"}, concatenated({ones, zeroBytesTensor(DType::Float32, {byteSize / 8}), ones}, DType::Float32));
    return save(dict, path);
  }

  /// A private copy that claims to be a file's mapping.
  class MislabelledSource final : public Source {
   public:
    explicit MislabelledSource(const Tensor& mapped)
        : Source(mapped.byteSize()),
          m_claim(mapped.storage()),
          m_copy(Tensor::copyOf(readAll(mapped), mapped.dtype(), mapped.shape())) {}
    [[nodiscard]] Storage storage() const override { return m_claim; }
    [[nodiscard]] std::unique_ptr<Lease> lease() const override { return m_copy.source()->lease(); }

   private:
    Storage m_claim;
    Tensor m_copy;
  };

  Sandbox m_box;
  int m_folders = 0;

 private slots:
  void everySourceByDeviceByDType_data() {
    QTest::addColumn<QString>("from");
    QTest::addColumn<QString>("to");
    std::vector<std::string> sources = allDevices();
    std::erase(sources, "meta");
    sources.insert(sources.end(), {"opencl upload", "streamed"});
    for (const std::string& from : sources) {
      for (const std::string& to : allDevices())
        QTest::addRow("%s to %s", from.c_str(), to.c_str()) << asText(from) << asText(to);
    }
  }
  void everySourceByDeviceByDType() {
    QFETCH(QString, from);
    QFETCH(QString, to);
    DatasetPtr source = save(mixedLeaves(), m_box / std::to_string(m_folders++));
    if (from == "streamed") {
      std::vector<Tensor> computed;
      for (const Leaf& leaf : leavesOf(source->root)) computed.push_back(castLazily(leaf.values, DType::Int32));
      source = inMemory(withLeaves(source->dict(), computed));
    } else {
      source = from == "opencl upload" ? runMove(*inMemory(mixedLeaves()), requestFor("opencl:0")).result
                                       : runMove(*source, requestFor(from.toStdString())).result;
    }
    for (const auto dtype : {std::optional<DType>(), {DType::Float32}, {DType::Float16}})
      checkMove(*source, to.toStdString(), dtype);
  }

  void poclSharesHostMemory() {
    if (!OpenClContext::deviceNames().front().starts_with("pthread"))
      SKIP_OUTSIDE_CI("the first OpenCL device is not pocl's");
    QVERIFY(OpenClContext::of(0).sharesHostMemory());
  }

  void metaHasNoValuesToMove() {
    const DatasetPtr meta = runMove(*inMemory(steps()), {.device = "meta"}).result;
    for (const std::string& device : allDevices()) {
      if (device != "meta") VERIFY_ERROR(runMove(*meta, requestFor(device)), "no values to move");
    }
    QCOMPARE(resolveValues(*runMove(*meta, {.dtype = DType::Int8}).result, {{"action"}}).dtype(), DType::Int8);
  }

  void largeAndSlicedLeavesArriveWhole() {
    const DatasetPtr source = largeLeaf(m_box / "large", 24 * kMiB);
    for (const std::string device : {"cpu", "ram", "shm", "disk:", "opencl:0", "cuda:0", "cuda-mapped:0"}) {
      for (const auto dtype : {std::optional<DType>(), {DType::Float16}}) {
        MoveRequest request = requestFor(device, dtype);
        request.scope.selection = {{"x"}, dtype ? "::-1" : "5:-5"};
        const Tensor moved = resolveValues(*runMove(*source, request).result, {{"x"}});
        const Statistics stats = computeStatistics(moved);
        QVERIFY2(stats.zeros == 3 * kMiB && stats.count == (dtype ? 6 * kMiB : 6 * kMiB - 10) &&
                     toDouble(stats.finite->max) == 1,
                 device.c_str());
        QCOMPARE(realsOf(moved[parseIndex("[0, 3000000, -1]")]), (std::vector<double>{1, 0, 1}));
      }
    }
  }

  void theObserverCatchesACopyLabelledAsMapped() {
    const Tensor mapped = resolveValues(*save(steps(), m_box / "honest"), {{"action"}});
    TensorDict dict;
    dict.set({"honest"}, mapped);
    dict.set({"liar"}, Tensor(std::make_shared<MislabelledSource>(mapped), mapped.dtype(), mapped.shape()));
    const Outcome outcome = runMove(*inMemory(dict), {.device = "cpu"});
    QVERIFY(outcome.plan.leaves[0].isMapped() && !outcome.plan.leaves[1].isMapped());
    QCOMPARE(outcome.plan.contradictions().size(), 1U);
    VERIFY_CONTAINS(outcome.plan.contradictions()[0], "liar should be mapped, but is copied");
  }

  void cpuTakesNoPrivateMemoryAndRamTakesItAllUntilReleased() {
    const DatasetPtr source = largeLeaf(m_box / "memory", 128 * kMiB);
    QVERIFY(runMove(*source, {.device = "cpu"}).privateByteChange < 16 * kMiB);
    std::optional<Outcome> copied = runMove(*source, {.device = "ram"});
    QCOMPARE(copied->plan.allocatedBytes, 128 * kMiB);
    QVERIFY(copied->privateByteChange > 120 * kMiB);
    const std::int64_t holding = privateMemoryBytes();
    copied.reset();
    QVERIFY(holding - privateMemoryBytes() > 120 * kMiB);
  }

  void releasingFreesAnOpenClDevice() {
    const DatasetPtr source = largeLeaf(m_box / "for OpenCL", 32 * kMiB);
    for (int round = 0; round < 3; ++round)
      QCOMPARE(runMove(*source, {.device = "opencl:0", .dtype = DType::Int32}).plan.allocatedBytes, 32 * kMiB);
  }

  void sharedMemoryGoesWithItsLastViewUnlessKept() {
    DatasetPtr shared = runMove(*inMemory(steps()), {.device = "shm"}).result;
    const std::string path = shared->path;
    QCOMPARE(realsOf(resolveValues(*openDataset(path), {{"action"}, "7"}))[0], 7.0);
    std::optional<Tensor> view = resolveValues(*shared, {{"action"}});
    shared.reset();
    QVERIFY(fileStatus(path));
    view.reset();
    QVERIFY(!fileStatus(parentPath(path)));

    const std::string kept = runMove(*inMemory(steps()), {.device = "shm", .keep = true}).result->path;
    QVERIFY(isDataset(kept));
    std::filesystem::remove_all(kept);
  }

  void whatCannotFitIsRefusedWithTheNumbers() {
    TensorDict dict;
    dict.set({"x"},
             castLazily(zeroBytesTensor(DType::Float8E8M0Fnu, {kMiB * kGiB}), DType::Float16));  // which has no holes
    for (const std::string device : {"ram", "pinned", "shm", "disk:", "opencl:0", "cuda:0", "cuda-mapped:0"}) {
      VERIFY_ERROR(runMove(*inMemory(dict), requestFor(device)), "this needs 2.00 PiB of");
    }
  }

  void floatsOnlyLeavesTheRestMapped() {
    const Outcome outcome =
        runMove(*save(steps(), m_box / "floats"), {.device = "cpu", .dtype = DType::Float16, .floatsOnly = true});
    COMPARE_TEXT(totalsOf(outcome.result->root).badge(), "3 of 5 mapped");
    COMPARE_TEXT(outcome.plan.leaves[0].reason, "copied: float32 to float16 needs new memory");
    QCOMPARE(outcome.plan.allocatedBytes, 80);
  }

  void aCastLosesWhatOverflowsOrChangesAndNotWhatIsRounded() {
    using Lines = std::vector<std::string>;
    TensorDict dict;
    dict.set({"whole"}, tensorOf<float>({-100, -0.0F, 127}, DType::Float32));
    dict.set({"fraction"}, tensorOf<float>({0.75F}, DType::Float32));
    dict.set({"rounds"}, tensorOf<float>({65519}, DType::Float32));
    dict.set({"large"}, tensorOf<std::int64_t>({70'000}, DType::Int64));
    dict.set({"id"}, tensorOf<std::int64_t>({2, 3001}, DType::Int64));
    dict.set({"infinite"}, tensorOf<float>({INFINITY}, DType::Float32));
    dict.set({"real"}, tensorOf<float>({1, 0}, DType::Complex64));
    dict.set({"turned"}, tensorOf<float>({1, 2}, DType::Complex64));
    QCOMPARE(lossesOfCast(dict, DType::Float16),
             (Lines{"large: they run from 70000 to 70000, and would overflow -65504 to 65504",
                    "id: 3001 would become 3000", "turned: imaginary parts"}));
    QCOMPARE(lossesOfCast(dict, DType::Int32),
             (Lines{"fraction: 0.75 would become 0", "infinite: 1 NaN or infinite value", "turned: imaginary parts"}));
    QCOMPARE(lossesOfCast(selectKeys(dict, {{"infinite"}}), DType::Float8E4M3Fn).size(), 1U);
    QCOMPARE(lossesOfCast(selectKeys(dict, {{"id"}}), DType::Bool).size(), 1U);
    QCOMPARE(lossesOfCast(dict, DType::Complex128), Lines());
  }

  void aFloatingDtypeIsForFloatingLeavesAndALossStopsEveryMove() {
    const DatasetPtr source = inMemory(
        TensorDict({}, {{"id", tensorOf<std::int64_t>({3001}, DType::Int64)}, {"x", counting({1}, DType::Float32)}}));
    for (const std::string& device : {std::string("ram"), "disk:" + m_box / "cast"}) {
      VERIFY_ERROR(runMove(*source, {.device = device, .dtype = DType::Float16, .floatsOnly = false}),
                   "would become 3000");
      QVERIFY(!fileStatus(m_box / "cast"));
      COMPARE_TEXT(structureOf(runMove(*source, {.device = device, .dtype = DType::Float16}).result->root),
                   "[] dict []\nid tensor [1] int64\nx tensor [1] float16\n");
    }
  }

  void overflowIsExactAtTheEndsOf64Bits() {
    constexpr std::uint64_t kHalf = std::uint64_t{1} << 63U;
    TensorDict dict;
    dict.set({"last"}, tensorOf<std::uint64_t>({kHalf - 1}, DType::UInt64));
    dict.set({"past"}, tensorOf<std::uint64_t>({kHalf}, DType::UInt64));
    dict.set({"real_inside"}, tensorOf<double>({-0x1p63, 0x1p63 - 1024}, DType::Float64));
    dict.set({"real_past"}, tensorOf<double>({0x1p63}, DType::Float64));
    const auto warnings = lossesOfCast(dict, DType::Int64);
    QCOMPARE(warnings.size(), 2U);
    COMPARE_TEXT(warnings[0],
                 "past: they run from 9223372036854775808 to 9223372036854775808, and would overflow "
                 "-9223372036854775808 to 9223372036854775807");
    VERIFY_CONTAINS(warnings[1], "real_past: they run");
  }

  void unknownDevicesAreExplained() {
    VERIFY_ERROR(openDevice("tpu"),
                 "choose from cpu, ram, pinned, shm, disk:FOLDER, meta, opencl:N, cuda:N, cuda-mapped:N");
    VERIFY_ERROR(openDevice("cuda:99"), "there is no cuda:99");
    VERIFY_ERROR(openDevice("disk"), "needs a new folder");
  }
};

TDSCOPE_TEST(MoveTest);

}  // namespace tdscope::test

#include "move_test.moc"
