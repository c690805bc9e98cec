#include <dlpack/dlpack.h>

#include <map>
#include <set>

#include "tdscope/dataset.h"
#include "tests/support/fixtures.h"
#include "tests/support/mishaps.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class LibraryTest : public QObject {
  Q_OBJECT

  using Handed = std::unique_ptr<DLManagedTensor, void (*)(DLManagedTensor*)>;

  static Handed handed(const v1::Tensor& tensor, v1::Copy copy = v1::Copy::Never) {
    DLManagedTensor* managed = tensor.toDLPack(copy);
    return {managed, managed->deleter};
  }

  static std::vector<std::int64_t> actionsOf(const v1::Dataset& dataset) {
    std::vector<std::int64_t> actions(static_cast<std::size_t>(dataset.batchSize().at(0)));
    dataset.tensor("action").copyTo(std::as_writable_bytes(std::span(actions)));
    return actions;
  }

  /// What a user of the installed header can catch.
  template <typename Action>
  static std::string failureOf(const Action& action) {
    try {
      (void)action();
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return {};
  }

  [[nodiscard]] v1::Dataset opened(const TensorDict& dict, const RowModel& rows = {}) const {
    save(dict, *m_box / "data", rows);
    return v1::Dataset::open(*m_box / "data");
  }

  std::optional<Sandbox> m_box;

 private slots:
  void init() { m_box.emplace(); }

  void aBufferHasItsFilledRows() {
    const v1::Dataset buffer = opened(steps(), {.filledRows = 8});
    QCOMPARE(buffer.batchSize(), std::vector<std::int64_t>{8});
    QCOMPARE(buffer.keys(), (std::vector<std::string>{"observation", "action", "pixels", "next/reward", "next/done"}));
    const v1::Tensor column = buffer.tensor("observation").slice(":, 1");
    QCOMPARE(column.shape(), std::vector<std::int64_t>{8});
    COMPARE_TEXT(column.dtype(), "float32");
    QVERIFY(column.isMapped());
    QCOMPARE(column.statistics().max, 22.0);
    QVERIFY(std::isnan(column.slice("0:0").statistics().mean));
  }

  void aRingIsOldestFirstAndNoRunSpansItsWrapPoint() {
    const v1::Dataset ring = opened(steps(), {.filledRows = 10, .oldestRow = 4});
    QCOMPARE(actionsOf(ring.slice("5:8")), (std::vector<std::int64_t>{9, 0, 1}));
    std::set<std::int64_t> starts;
    for (std::uint64_t seed = 0; seed < 100; ++seed)
      starts.insert(
          *static_cast<const std::int64_t*>(handed(ring.sampleRun(3, seed).tensor("action"))->dl_tensor.data));
    QCOMPARE(starts, (std::set<std::int64_t>{0, 1, 4, 5, 6, 7}));
    VERIFY_CONTAINS(failureOf([&] { return ring.sampleRun(7, 0); }), "wraps at row 4");
  }

  void aHandoverIsTheFileAndItsWritesAreItsOwn() {
    const std::string file = *m_box / "data/observation.memmap";
    const Handed view = handed(opened(steps()).tensor("observation").slice("2:8:2, 1:"));  // outlives the dataset
    const DLTensor& tensor = view->dl_tensor;
    QCOMPARE(std::vector(tensor.shape, tensor.shape + tensor.ndim), (std::vector<std::int64_t>{3, 2}));
    QCOMPARE(std::vector(tensor.strides, tensor.strides + tensor.ndim), (std::vector<std::int64_t>{6, 1}));
    auto* values = static_cast<float*>(tensor.data);
    QCOMPARE(values[0], 7.0F);

    patchFile(file, 7 * sizeof(float), bytesOf(std::vector{-1.0F}));  // a copy would not see this
    QCOMPARE(values[0], -1.0F);
    const std::string before = readFile(file);
    values[0] = 1000;
    QCOMPARE(readFile(file), before);
    QCOMPARE(v1::Dataset::open(*m_box / "data").tensor("observation").statistics().max, 29.0);
  }

  void whatCannotBeHandedOverInPlaceIsCopiedOrRefused() {
    const v1::Dataset buffer = opened(steps());
    const v1::Dataset batch = buffer.sampleRows(50, 1);
    QCOMPARE(actionsOf(batch), actionsOf(buffer.sampleRows(50, 1)));
    QVERIFY(actionsOf(batch) != actionsOf(buffer.sampleRows(50, 2)));
    VERIFY_CONTAINS(failureOf([&] { return handed(batch.tensor("action")); }), "picked by a list");
    VERIFY_CONTAINS(failureOf([&] { return handed(buffer.tensor("action").slice("::-1")); }), "backwards");
    const Handed copy = handed(batch.tensor("action"), v1::Copy::IfNeeded);
    const auto* first = static_cast<const std::int64_t*>(copy->dl_tensor.data);
    QCOMPARE(std::vector(first, first + 50), actionsOf(batch));
    QCOMPARE(handed(buffer.tensor("action").slice("0:0"))->dl_tensor.shape[0], 0);
  }

  void aVersionedHandoverSaysWhetherItIsACopy() {
    // DLPack 1's layout, which Debian 12's header does not have yet.
    struct Versioned {
      std::array<std::uint32_t, 2> version;
      void* owner;
      void (*deleter)(Versioned*);
      std::uint64_t flags;
      DLTensor tensor;
    };
    const v1::Tensor actions = opened(steps()).tensor("action");
    for (const auto& [index, flags] : {std::pair{"7:", 0U}, {"7::-1", 2U}}) {
      auto* handed = reinterpret_cast<Versioned*>(actions.slice(index).toDLPackVersioned());
      const auto release = qScopeGuard([handed] { handed->deleter(handed); });
      QCOMPARE(handed->version[0], 1U);
      QCOMPARE(handed->flags, flags);
      QCOMPARE(*static_cast<const std::int64_t*>(handed->tensor.data), 7);
    }
  }

  void aSamplerFillsTheCallersMemoryWithSlicesInOrderOfAge() {
    TensorDict rows = steps();
    rows.set({"next", "done"}, tensorOf<std::uint8_t>({0, 0, 0, 1, 0, 0, 0, 1, 0, 0}, DType::Bool, Shape{10, 1}));
    const v1::Sampler sampler =
        opened(rows, {.filledRows = 10, .oldestRow = 4}).sampler(600, {.sliceLength = 6, .keys = {"action"}});
    QCOMPARE(sampler.fields().at(0).shape, std::vector<std::int64_t>{600});
    std::vector<std::int64_t> actions(600);
    sampler.fill(0, std::array{std::as_writable_bytes(std::span(actions))});
    // The only episode that is long enough runs over the wrap point.
    for (std::size_t i = 0; i < actions.size(); ++i) QCOMPARE(actions[i], static_cast<std::int64_t>((8 + i % 6) % 10));
    VERIFY_CONTAINS(
        failureOf([&] { sampler.fill(0, std::array{std::as_writable_bytes(std::span(actions).first(9))}); }),
        "action: takes 4800 bytes, and not 72");
  }

  void eachDTypeHasItsCode() {
    const std::map<DType, int> codes{{DType::Int16, 0},         {DType::UInt8, 1},       {DType::Float16, 2},
                                     {DType::BFloat16, 4},      {DType::Complex64, 5},   {DType::Bool, 6},
                                     {DType::Float8E4M3Fn, 10}, {DType::Float8E5M2, 12}, {DType::Float8E8M0Fnu, 14}};
    TensorDict dict(DictTraits{{2}});
    for (const auto& [dtype, code] : codes) dict.set({std::string(dtypeName(dtype))}, counting({2}, dtype));
    const v1::Dataset dataset = opened(dict);
    for (const auto& [dtype, code] : codes) {
      const DLDataType type = handed(dataset.tensor(dtypeName(dtype)))->dl_tensor.dtype;
      QCOMPARE(type.code, code);
      QCOMPARE(type.bits, 8 * itemBytes(dtype));
    }
  }

  void aFailureNamesItsCause() {
    const v1::Dataset buffer = opened(steps());
    VERIFY_CONTAINS(failureOf([&] { return v1::Dataset::open(*m_box / "nothing"); }), "nothing");
    VERIFY_CONTAINS(failureOf([&] { return buffer.tensor("next/nothing"); }), "nothing");
    VERIFY_CONTAINS(failureOf([&] { return buffer.sampleRun(11, 0); }), "11 rows cannot be sampled");
    VERIFY_CONTAINS(failureOf([&] { buffer.tensor("action").copyTo({}); }), "has 80 bytes");
    befall(*m_box / "data/action.memmap", "truncated");
    VERIFY_CONTAINS(failureOf([&] { return handed(buffer.tensor("action")); }), "action.memmap");
    const v1::Dataset reopened = v1::Dataset::open(*m_box / "data");
    QCOMPARE(reopened.damage().size(), 1U);
    QCOMPARE(reopened.keys().size(), 4U);
  }
};

TDSCOPE_TEST(LibraryTest);

}  // namespace tdscope::test

#include "library_test.moc"
