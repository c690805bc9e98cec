#include <dlpack/dlpack.h>

#include <map>
#include <mutex>

#include "core/actions/move.h"
#include "core/analysis/statistics.h"
#include "core/device/address_space.h"
#include "core/device/cuda/gpu_hand_over.h"
#include "core/device/cuda/gpu_memory.h"
#include "core/device/cuda/upload.h"
#include "core/device/observe.h"
#include "core/dict/walk.h"
#include "core/open/open.h"
#include "core/operations/values.h"
#include "core/process/shared_snapshot.h"
#include "core/sampling/sampler.h"
#include "core/tensor/sources/derived.h"
#include "core/vocabulary/requests/entries.h"
#include "tests/support/fixtures.h"
#include "tests/support/made_dataset.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

/// Counts the driver's calls that succeed while it lives, and can make some fail. It works on a real driver too.
class DriverCalls {
 public:
  /// Of the calls with that name, it lets `spared` through and fails the next.
  explicit DriverCalls(std::string failing = {}, int spared = 0) : m_failing(std::move(failing)), m_spared(spared) {
    current = this;
    CudaDriver::interceptor = [](std::string_view name, FunctionRef<int()> call) { return current->pass(name, call); };
  }
  DriverCalls(const DriverCalls&) = delete;
  DriverCalls& operator=(const DriverCalls&) = delete;
  ~DriverCalls() { CudaDriver::interceptor = nullptr; }

  [[nodiscard]] int operator[](const std::string& name) const {
    const std::lock_guard lock(m_mutex);
    return m_counts.contains(name) ? m_counts.at(name) : 0;
  }
  /// The allocations and registrations that have not been undone.
  [[nodiscard]] int outstanding() const {
    const DriverCalls& calls = *this;
    return calls["cuMemAlloc_v2"] - calls["cuMemFree_v2"] + calls["cuMemHostRegister_v2"] -
           calls["cuMemHostUnregister"];
  }

 private:
  int pass(std::string_view name, FunctionRef<int()> call) {
    constexpr int kOutOfMemory = 2;
    const int result = name == m_failing && m_spared-- == 0 ? kOutOfMemory : call();
    const std::lock_guard lock(m_mutex);
    m_counts[std::string(name)] += result == 0 ? 1 : 0;
    return result;
  }

  static inline DriverCalls* current = nullptr;
  std::string m_failing;
  std::atomic<int> m_spared;
  mutable std::mutex m_mutex;
  std::map<std::string, int> m_counts;
};

class GpuTest : public QObject {
  Q_OBJECT

  static Gpu& gpu() { return Gpu::of(0); }

  /// As a kernel finds them.
  static std::vector<std::int64_t> integersAt(CudaDriver::Pointer first, std::int64_t count) {
    std::vector<std::int64_t> values(static_cast<std::size_t>(count));
    const CurrentContext current(gpu());
    cuda().check(cuda().download(values.data(), first, values.size() * sizeof(std::int64_t)), "download");
    return values;
  }
  static CudaDriver::Pointer pointerOf(const Handover& values) {
    return reinterpret_cast<std::uintptr_t>(values.first.get());
  }

  static TensorDict manyLeaves(int count, std::int64_t length) {
    const Tensor all = counting({length + count});
    TensorDict dict;
    for (int i = 0; i < count; ++i) dict.set({std::to_string(i)}, all[{Slice{i, i + length}}]);
    return dict;
  }

  /// In one file.
  DatasetPtr saveTogether(const TensorDict& dict, const std::string& name) {
    return runMove(*inMemory(dict), {.device = "disk:" + m_box / (name + ".safetensors")}).result;
  }

  static ShareRequest treeOver(const Tensor& onGpu, SnapshotReader reader) {
    const HeldTensor held{OnGpu::placeOf(onGpu)->pointerTo(8), 8, {3}, {16}, "cuda:0"};
    return {
        .entries = {{.childCount = 1}, {.name = "x", .kind = NodeKind::Tensor, .tensor = held, .dtype = DType::Int64}},
        .reader = reader};
  }

  Sandbox m_box;

 private slots:
  void smallLeavesShareAnAllocationAndACopy() {
    const DatasetPtr source = saveTogether(manyLeaves(1000, 100), "small");
    const DriverCalls calls;
    DatasetPtr moved = runMove(*source, {.device = "cuda:0"}).result;
    QCOMPARE(calls["cuMemAlloc_v2"], 1);
    QVERIFY(calls["cuMemcpyHtoDAsync_v2"] <= 10);
    for (const auto& [key, values] : leavesOf(moved->root))
      QVERIFY(readAll(values) == readAll(resolveValues(*source, {key})));
    moved.reset();
    QCOMPARE(calls.outstanding(), 0);
  }

  void aLargeLeafGoesBothWaysInLargePieces() {
    constexpr std::int64_t kCount = 5 * kMiB + 3;
    const DatasetPtr source = save(manyLeaves(1, kCount), m_box / "large");
    const DriverCalls calls;
    const Tensor moved = resolveValues(*runMove(*source, {.device = "cuda:0"}).result, {{"0"}});
    QCOMPARE(calls["cuMemcpyHtoDAsync_v2"], 11);
    QCOMPARE(computeStatistics(moved).finite.value().mean, static_cast<double>(kCount - 1) / 2);
    QCOMPARE(calls["cuMemcpyDtoHAsync_v2"] + calls["cuMemcpyDtoH_v2"], 11);
    QVERIFY(readAll(moved) == readAll(resolveValues(*source, {{"0"}})));
  }

  void anyViewsArriveAsTheyAreRead() {
    Dice dice(34);
    const Tensor stored =
        resolveValues(*save({{}, {{"x", counting({1500, 1000}, DType::Int32)}}}, m_box / "views"), {{"x"}});
    for (int round = 0; round < 4; ++round) {
      std::vector<Tensor> views;
      for (int i = 0; i < 6; ++i) {
        const Slice rows{dice.between(0, 200), dice.between(0, 1) == 0 ? 200 : 1500};
        const Tensor view = stored[{rows, Slice{{}, {}, dice.between(0, 2) == 0 ? -1 : dice.between(1, 2)}}];
        views.push_back(castLazily(view, dice.between(0, 1) == 0 ? DType::Int32 : DType::Float64));
      }
      const std::vector<Tensor> arrived = upload(gpu(), views, "cuda:0", {});
      for (std::size_t i = 0; i < views.size(); ++i) QVERIFY(readAll(arrived[i]) == readAll(views[i]));
    }
  }

  void mappedLeavesStayMappedAndTheGpuSeesTheirFile() {
    const DatasetPtr source = saveTogether(manyLeaves(100, 1000), "together");
    const DriverCalls calls;
    std::optional<Outcome> outcome = runMove(*source, {.device = "cuda-mapped:0"});
    COMPARE_TEXT(outcome->plan.mappedShare(), "100 of 100 leaves");
    VERIFY_CONTAINS(outcome->plan.leaves[7].observed.value().evidence, "the driver of cuda-mapped:0 has registered");
    COMPARE_TEXT(outcome->plan.place, "locked memory");
    QVERIFY(outcome->plan.allocatedBytes >= 800'000 && outcome->plan.allocatedBytes < 800'000 + 2 * pageBytes());
    QVERIFY(calls["cuMemHostRegister_v2"] == 1 && calls["cuMemAlloc_v2"] == 0);

    std::optional<Handover> values = handOverOnGpu(resolveValues(*outcome->result, {{"7"}, "2:"}), Copying::Never, {});
    outcome.reset();
    QVERIFY(values->isReadOnly && values->gpu == 0 && !values->isCopy);
    QCOMPARE(integersAt(pointerOf(*values), 2), (std::vector<std::int64_t>{9, 10}));
    const Tensor stored = resolveValues(*source, {{"7"}, "2:"});
    patchFile(source->path, stored.storage().fileByteOffset + stored.layout().byteOffset, "\x2a");
    QCOMPARE(integersAt(pointerOf(*values), 2), (std::vector<std::int64_t>{42, 10}));

    const void* address = values->first.get();
    const StorageLocation found = findStorageLocations({{{pointerOf(*values), 8, {2}, {8}, "cuda:0"}}}).at(0);
    QVERIFY(found.storage == StorageKind::Mapped && found.file == source->path);
    values.reset();
    QCOMPARE(calls.outstanding(), 0);
    const AddressSpace space(false);
    QVERIFY(space.find(address) == nullptr || space.find(address)->path != source->path);
  }

  void onlyThePagesOfASliceAreLocked() {
    const DatasetPtr source = save(manyLeaves(1, kMiB), m_box / "sliced");
    const Outcome outcome = runMove(*source, {.scope = {{{"0"}, "600000:600002"}}, .device = "cuda-mapped:0"});
    QCOMPARE(outcome.plan.allocatedBytes, pageBytes());
    QCOMPARE(outcome.plan.contradictions(), std::vector<std::string>());
    const Handover values = handOverOnGpu(resolveValues(*outcome.result, {{"0"}}), Copying::Never, {});
    QCOMPARE(integersAt(pointerOf(values), 2), (std::vector<std::int64_t>{600'000, 600'001}));
  }

  void theVerdictNeedsTheDriversWordToo() {
    const DatasetPtr moved = runMove(*save(steps(), m_box / "denied"), {.device = "cuda-mapped:0"}).result;
    const DriverCalls calls("cuPointerGetAttribute");
    QVERIFY(observeStorage({resolveValues(*moved, {{"action"}})}).at(0).storage != StorageKind::Mapped);
  }

  void leavesThatCannotStayMappedSayWhy() {
    const Tensor mapped = resolveValues(*save(steps(), m_box / "mixed"), {{"action"}});
    const TensorDict dict({}, {{"plain", mapped},
                               {"streamed", castLazily(mapped, DType::Int32)},
                               {"private", counting({3})},
                               {"backwards", mapped[parseIndex("::-1")]},
                               {"cast", resolveValues(*openDataset(m_box / "mixed"), {{"observation"}})}});
    const Plan plan = runMove(*inMemory(dict), {.device = "cuda-mapped:0", .dtype = DType::Float16}).plan;
    VERIFY_CONTAINS(plan.leaves[0].reason, "stays mapped");
    QVERIFY(plan.allocatedBytes == pageBytes() && plan.leaves[1].allocatedBytes == 40);
    VERIFY_CONTAINS(plan.leaves[1].reason, "uploaded: it is streamed (cast from int64 when read)");
    VERIFY_CONTAINS(plan.leaves[2].reason, "uploaded: it is copied");
    VERIFY_CONTAINS(plan.leaves[3].reason, "uploaded: it runs backwards");
    VERIFY_CONTAINS(plan.leaves[4].reason, "uploaded: float32 to float16 needs new memory");
    VERIFY_CONTAINS(plan.caveats.warnings.at(0),
                    "4 leaves cannot stay mapped, and will take 204 B of memory on cuda:0");
    QCOMPARE(plan.contradictions(), std::vector<std::string>());
  }

  void whatCannotBeLockedIsRefusedBeforeAnyPageIs() {
    writeSparseFile(m_box / "huge", 8192 * kGiB);
    const DatasetPtr source = inMemory({{}, {{"x", mapFile(m_box / "huge", DType::UInt8, {8192 * kGiB})}}});
    {
      const DriverCalls calls;
      VERIFY_ERROR(runMove(*source, {.device = "cuda-mapped:0"}), "this needs 8.00 TiB of locked memory");
      QCOMPARE(calls["cuMemHostRegister_v2"], 0);
    }
    const DriverCalls calls("cuDeviceGetAttribute", 1);
    VERIFY_ERROR(runMove(*source, {.device = "cuda-mapped:0"}), "cuda:0 cannot read files in place");
  }

  void aDriverErrorIsAMessageAndLeavesNothing_data() {
    QTest::addColumn<QString>("call");
    QTest::addColumn<int>("spared");
    for (const char* call : {"cuMemHostRegister_v2", "cuMemHostGetDevicePointer_v2", "cuMemcpyHtoDAsync_v2"}) {
      for (const int spared : {0, 2}) QTest::addRow("%s after %d", call, spared) << call << spared;
    }
    for (const char* call : {"cuMemAlloc_v2", "cuStreamSynchronize", "cuMemGetInfo_v2"})
      QTest::newRow(call) << call << 0;
  }
  void aDriverErrorIsAMessageAndLeavesNothing() {
    QFETCH(QString, call);
    QFETCH(int, spared);
    const Sandbox box;
    TensorDict dict = save(manyLeaves(4, 10), box / "data")->dict();
    dict.set({"private"}, counting({2 * kMiB}));
    {
      const DriverCalls calls(call.toStdString(), spared);
      VERIFY_ERROR(runMove(*inMemory(dict), {.device = "cuda-mapped:0"}), "out of memory (error 2)");
      QCOMPARE(calls.outstanding(), 0);
    }
    const DatasetPtr again = runMove(*inMemory(dict), {.device = "cuda-mapped:0"}).result;
    QVERIFY(readAll(resolveValues(*again, {{"private"}})) == readAll(dict.tensor({"private"})));
  }

  void aCancelledMoveLeavesNothing() {
    const DatasetPtr source = save(manyLeaves(6, kMiB), m_box / "cancelled");
    for (const std::string device : {"cuda:0", "cuda-mapped:0"}) {
      const DriverCalls calls;
      std::stop_source stop;
      const Job job(stop.get_token(), [&](double) { stop.request_stop(); });
      try {
        (void)runMove(*source, {.device = device}, job);  // with many cores, all may have started by then
      } catch (const Cancelled&) {
        QVERIFY(stop.stop_requested());
      }
      QCOMPARE(calls.outstanding(), 0);
    }
  }

  void anOverflowIsFoundAsTheCastRuns() {
    std::vector<float> values(3 * kMiB, 1);
    values[5] = INFINITY;
    const auto moved = [&](DType dtype) {
      return runMove(*inMemory({{}, {{"x", tensorOf(values, DType::Float32)}}}), {.device = "cuda:0", .dtype = dtype});
    };
    QVERIFY(moved(DType::Float16).plan.caveats.losses.empty());
    const DriverCalls calls;
    values.back() = -std::numeric_limits<float>::max();
    for (const DType dtype : {DType::Float16, DType::BFloat16}) VERIFY_ERROR(moved(dtype), "would overflow");
    QCOMPARE(calls.outstanding(), 0);
  }

  void dlpackKeepsTheMemoryAndCopiesOnlyWhatItCannotDescribe() {
    const DriverCalls calls;
    std::optional<Tensor> leaf = upload(gpu(), {counting({4, 3})}, "cuda:0", {}).at(0);
    const Tensor backwards = (*leaf)[parseIndex("::-1, 0")];
    VERIFY_ERROR(handOverOnGpu(backwards, Copying::Never, {}), "it runs backwards");
    QCOMPARE(integersAt(pointerOf(handOverOnGpu(backwards, Copying::IfNeeded, {})), 4),
             (std::vector<std::int64_t>{9, 6, 3, 0}));
    DLManagedTensor* column = asDLPack(handOverOnGpu((*leaf)[parseIndex("1:, 2")], Copying::Never, {}));
    leaf.reset();
    const DLTensor& described = column->dl_tensor;
    QVERIFY(described.device.device_type == kDLCUDA && described.shape[0] == 3 && described.strides[0] == 3);
    QCOMPARE(integersAt(reinterpret_cast<std::uintptr_t>(described.data), 1).at(0), 5);
    QCOMPARE(calls["cuMemAlloc_v2"], 2);
    discardDLPack(column);
  }

  void eachBatchIsOneCopyAndNoneIsOverwrittenOnItsWay() {
    constexpr std::uint64_t kCount = 20;
    const DatasetPtr dataset = save({{500}, {{"a", counting({500, 3})}, {"b", counting({500})}}}, m_box / "sampled");
    const MadeDataset made(dataset);
    const Snapshot snapshot(made.service, made.opened);
    const auto lane = gpu().takeLane();
    const DriverCalls calls;
    std::optional<Batches> batches(std::in_place, snapshot, SamplerRequest{16, 7}, Job(), 0);
    const std::vector<std::int64_t> offsets = batches->blockOffsets();
    std::vector<std::shared_ptr<const GpuMemory>> blocks;
    for (std::uint64_t number = 0; number < kCount; ++number) {
      blocks.push_back(GpuMemory::allocate(gpu(), offsets.back()));
      batches->drawToGpu(number, blocks.back()->start(), lane->stream.get(), {});
    }
    QVERIFY(calls["cuMemcpyHtoDAsync_v2"] == kCount && calls["cuMemHostAlloc"] == 3 &&
            calls["cuStreamSynchronize"] == 0);
    batches.reset();
    QCOMPARE(calls["cuMemFreeHost"], 3);
    const Sampler onHost(*dataset, {16, 7});
    for (std::uint64_t number = 0; number < kCount; ++number) {
      std::vector<std::int64_t> a(48);
      std::vector<std::int64_t> b(16);
      onHost.draw(number, std::array{reinterpret_cast<std::byte*>(a.data()), reinterpret_cast<std::byte*>(b.data())});
      QCOMPARE(integersAt(GpuPlace{blocks[number]}.pointerTo(offsets[0]), 48), a);
      QCOMPARE(integersAt(GpuPlace{blocks[number]}.pointerTo(offsets[1]), 16), b);
    }
    const DriverCalls failing("cuEventCreate", 2);
    VERIFY_ERROR(Batches(snapshot, {16, 7}, {}, 0), "CUDA cannot make an event");
    QVERIFY(failing["cuMemHostAlloc"] == failing["cuMemFreeHost"] && failing["cuEventDestroy_v2"] == 2);
  }

  void aHeldTensorIsCopiedOnlyWhereNoHandleCanBeHad() {
    const Tensor held = upload(gpu(), {counting({10})}, "cuda:0", {}).at(0);
    const SnapshotManifest shared = planSharedSnapshot(treeOver(held, SnapshotReader::AnotherProcess));
    QVERIFY(shared.toFill.empty() && shared.onGpu.at(1).value().handle);
    const DriverCalls calls("cuIpcGetMemHandle");
    QCOMPARE(planSharedSnapshot(treeOver(held, SnapshotReader::AnotherProcess)).toFill.size(), 1U);
  }

  void aHeldTensorIsReadInPlaceAndKeptAlive() {
    auto held = std::make_shared<const Tensor>(upload(gpu(), {counting({10})}, "cuda:0", {}).at(0));
    const std::weak_ptr watched = held;
    const auto service = std::make_shared<LocalService>();
    const SharedSnapshot shared = service->ask(treeOver(*held, SnapshotReader::ThisProcess));
    QVERIFY(shared.toFill.empty());
    std::optional<Snapshot> dataset(std::in_place, service,
                                    service->ask(OpenSharedRequest{shared.path, {}, Handle(std::move(held))}));
    COMPARE_TEXT(dataset->ask(ValuesRequest{{{"x"}}}).dump(), "[1,3,5]");
    QVERIFY(!watched.expired());
    dataset.reset();
    QVERIFY(watched.expired());
    VERIFY_ERROR(Snapshot(service, service->ask(OpenSharedRequest{shared.path})).ask(ValuesRequest{{{"x"}}}),
                 "was not shared");
  }

  void pinnedMemoryIsNotCalledShared() {
    const auto pinned = gpu().allocatePinned(64);
    const HeldTensor held{reinterpret_cast<std::uintptr_t>(pinned.get()), 8, {8}, {8}};
    QCOMPARE(findStorageLocations({{held}}).at(0).storage, StorageKind::Pinned);
  }
};

TDSCOPE_TEST(GpuTest);

}  // namespace tdscope::test

#include "gpu_test.moc"
