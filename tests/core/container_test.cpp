#include <sys/wait.h>
#include <unistd.h>

#include "core/container/apply.h"
#include "core/container/assign.h"
#include "core/container/batch.h"
#include "core/container/listing.h"
#include "core/container/restructure.h"
#include "core/container/stacking.h"
#include "core/container/step.h"
#include "core/container/tensor_shapes.h"
#include "core/container/writable_mapping.h"
#include "core/device/observe.h"
#include "core/dict/walk.h"
#include "core/tensor/copy.h"
#include "core/tensor/create.h"
#include "core/tensor/linear.h"
#include "core/tensor/promotion.h"
#include "core/tensor/reshape.h"
#include "core/views/statistics/summary_query.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class ContainerTest : public QObject {
  Q_OBJECT

  using Reals = std::vector<double>;

 private slots:
  void errorsNameTheKeyAndChangeNothing() {
    TensorDict dict = clone(steps());
    const std::string before = structureOf(dict);
    VERIFY_ERROR(dict.get({"next", "x"}), "next/x: no such key");
    VERIFY_ERROR(dict.tensor({"next"}), "next: a tensor is needed, not a dict");
    VERIFY_ERROR(dict.set({"a", "b"}, counting({9})), "a/b: shape [9] does not start with the batch size [10]");
    VERIFY_ERROR(setInPlace(dict, {"next", "reward"}, counting({10, 2})),
                 "next/reward: shape [10, 2] cannot be broadcast");
    VERIFY_ERROR(rename(dict, {"action"}, {"pixels", "x"}), "pixels/x: 'pixels' is not a dict");
    VERIFY_ERROR(select(dict, {{"z"}}), "z: no such key");
    VERIFY_ERROR(update(dict, TensorDict({}, {{"new", counting({10})}, {"short", counting({1})}})), "short: shape [1]");
    VERIFY_ERROR(dict + exclude(dict, {{"next", "done"}}), "next/done: the other dict has no such entry");
    VERIFY_ERROR(apply(dict, [](const Tensor& leaf) { return leaf[{0}]; }), "observation: the result's shape [3]");
    VERIFY_ERROR(stack(std::array{exclude(dict, {{"next", "done"}}), dict}, 0),
                 "next/done: not every dict has this key");
    VERIFY_ERROR(view(reshape(dict, {2, 5})[{Slice{}, Slice{0, 2}}], {4}),
                 "observation: shape [2, 2, 3] cannot be viewed");
    VERIFY_ERROR(reshape(everyKind(), {1, 3}), "agents/ragged: float32 [3, 2] and float32 [3, 5] cannot be stacked");
    VERIFY_ERROR(split(dict, std::array<std::int64_t, 2>{4, 5}, 0), "cannot be split into sizes [4, 5]");
    VERIFY_ERROR(flattenKeys(TensorDict({10}, {{"next.done", counting({10})}, {"next", dict.get({"next"})}})),
                 "next.done: two leaves");
    VERIFY_ERROR(assign(dict, {0}, TensorDict({}, {{"action", counting({1}) + 5}, {"z", counting({1})}})),
                 "z: there is no tensor");
    QCOMPARE(structureOf(dict), before);
    QCOMPARE(realsOf(dict.tensor({"action"}))[0], 0.0);
  }

  void aLockedDictTakesOnlyWritesInPlace() {
    TensorDict dict = lazyStack(unbind(clone(steps()), 0), 0);
    const TensorDict earlier = dict;
    dict.lock();
    VERIFY_ERROR(dict.set({"next", "x"}, counting({10})), "next/x: the dict is locked");
    VERIFY_ERROR(dict.erase({"action"}), "action: the dict is locked");
    QVERIFY(dict[Key{"next"}].as<TensorDict>()->entries()[0].node.as<TensorDict>()->isLocked() && !earlier.isLocked() &&
            !clone(dict).isLocked());
    setInPlace(dict, {"action"}, counting({10}) * 2);
    QCOMPARE(realsOf(earlier.tensor({"action"}))[4], 8.0);
    dict.unlock();
    dict.erase({"action"});
    QVERIFY(!dict.contains({"action"}) && earlier.contains({"action"}));
  }

  void anOpenedDatasetCannotBeWritten() {
    const Sandbox box;
    const TensorDict opened = save(steps(), box / "run")->dict();
    const std::string bytes = readFile(box / "run/action.memmap");
    VERIFY_ERROR(setInPlace(opened, {"action"}, counting({10}) + 1), "action: this tensor is read-only");
    VERIFY_ERROR(updateInPlace(opened, opened * 2), "read-only");
    QCOMPARE(readFile(box / "run/action.memmap"), bytes);
    QVERIFY(contiguous(opened).tensor({"pixels"}).isMapped() &&
            !contiguous(opened[{Slice{.step = 2}}]).tensor({"pixels"}).isMapped());
  }

  void aWriteOutdatesCachedStatistics() {
    const DatasetPtr dataset = inMemory(clone(steps()));
    QCOMPARE(queryStatistics(*dataset, {{{"action"}}}, {}).zeros, 1);
    fill(dataset->dict().tensor({"action"}), 0);
    QCOMPARE(queryStatistics(*dataset, {{{"action"}}}, {}).zeros, 10);
  }

  void textStacksAndUnbindsWithItsRows() {
    const TensorDict dict = select(everyKind(), {{"task"}, {"prompt"}, {"x"}});
    COMPARE_TEXT(structureOf(stack(unbind(dict, 0), 0)), structureOf(dict));
    QCOMPARE(keys(everyKind(), {.leavesOnly = true}).size(), 6U);
  }

  void writableMappingsReachTheirFiles() {
    const Sandbox box;
    const Tensor mapped = mapNewFile(box / "leaf", DType::Int16, {2, 3});
    assign(mapped[{Slice{}, IndexList{2, 0}}], tensorOf<float>({7.9F, -1}, DType::Float32));
    QCOMPARE(readFile(box / "leaf"), bytesOf(std::vector<std::int16_t>{-1, 0, 7, -1, 0, 7}));
    QCOMPARE(observeStorage({mapped}, {})[0].storage, StorageKind::Mapped);
    fill(mapFileForWriting(box / "leaf", DType::Int16, {2}), 5);
    QCOMPARE(realsOf(mapped)[1], 5.0);
    VERIFY_ERROR(mapNewFile(box / "leaf", DType::Bool, {1}), "File exists");
    VERIFY_ERROR(mapFileForWriting(box / "leaf", DType::Int16, {7}), "too short");
    const TensorDict temporary = inTemporaryFile(steps(), box.path());
    QVERIFY(totalsOf(temporary).commonStorage() == StorageKind::Mapped && listFolder(box.path()).size() == 1);
    QCOMPARE(realsOf(temporary.tensor({"pixels"})), realsOf(steps().tensor({"pixels"})));
  }

  void anotherProcessWritesIntoSharedMemory() {
    const Tensor action = inSharedMemory(steps()).tensor({"action"});
    const pid_t child = ::fork();
    if (child == 0) {
      fill(action[{3}], 99);
      ::_exit(0);
    }
    QCOMPARE(::waitpid(child, nullptr, 0), child);
    QCOMPARE(realsOf(action)[3], 99.0);
    QCOMPARE(readFile(action.storage().file)[static_cast<std::size_t>(action.layout().byteOffset) + 24], char{99});
  }

  void largeCopiesAndFillsAreWhole() {
    const Tensor grid = counting({1200, 1000}, DType::Float32);
    const Tensor turned = clone(permuted(grid, {1, 0}));
    QVERIFY(readAll(turned) == readAll(permuted(grid, {1, 0})) && readAll(clone(grid)) == readAll(grid));
    fill(turned, 1.5);
    fill(turned[{Slice{}, Slice{1}}], 2.5);
    QCOMPARE(std::ranges::count(realsOf(turned + 1), 3.5), 1000 * 1199);
    QCOMPARE(std::ranges::count(realsOf(turned), 1.5), 1000);
  }

  void arithmeticBroadcastsAndPromotesAsTorchDoes() {
    QCOMPARE(realsOf(counting({2, 1}) * 10 + counting({3})), (Reals{0, 1, 2, 10, 11, 12}));
    QCOMPARE(realsOf(counting({2}, DType::UInt8) - 1), (Reals{255, 0}));
    QCOMPARE((counting({2}) / 2).dtype(), DType::Float32);
    QCOMPARE((counting({2}, DType::Float16) + 0.5).dtype(), DType::Float16);
    const Tensor z = tensorOf<float>({1, 2}, DType::Complex64);
    QCOMPARE(valuesOf<float>(z * z), (std::vector<float>{-3, 4}));
    using enum DType;
    for (const auto& [a, b, both] : std::vector<std::array<DType, 3>>{{UInt8, Int8, Int16},
                                                                      {Int64, Float16, Float16},
                                                                      {Bool, UInt8, UInt8},
                                                                      {Float16, BFloat16, Float32},
                                                                      {Float64, Complex64, Complex128},
                                                                      {Int32, UInt8, Int32}})
      QVERIFY(promoted(a, b) == both && promoted(b, a) == both);
    VERIFY_ERROR(counting({2}) + counting({3}), "shape [2] cannot be broadcast with [3]");
  }

  void linearMatchesANaiveProduct() {
    for (const std::int64_t size : {1, 2, 7, 70}) {
      const Tensor input = counting({3, 2, size}, DType::Float64) - 5;
      const Tensor weight = permuted(counting({size, 4}, DType::Float32), {1, 0});
      const Tensor bias = counting({4});
      const Reals x = realsOf(input);
      Reals wanted;
      for (std::int64_t at = 0; at < 24; ++at) {
        double& sum = wanted.emplace_back(at % 4);
        for (std::int64_t i = 0; i < size; ++i)
          sum += x[static_cast<std::size_t>(at / 4 * size + i)] * static_cast<double>(4 * i + at % 4);
        sum = std::max(sum, 0.0);
      }
      QCOMPARE(realsOf(relu(linear(input, weight, &bias))), wanted);
    }
    QVERIFY(std::isnan(realsOf(relu(fullTensor(DType::Float32, {}, NAN)))[0]));
    VERIFY_ERROR(linear(counting({3}), counting({3, 2})), "does not fit a weight of shape [3, 2]");
  }

  void aDeepCopyOfAStepSharesNoValues() {
    const Tensor weight = fullTensor(DType::Float32, {1, 1}, 3);
    const Step chain = Step::sequence({Step::linear({"x"}, {"y"}, weight, fullTensor(DType::Float32, {1}, 1))});
    const Step copy = chain.deepCopy();
    fill(weight, 5);
    const Tensors x{fullTensor(DType::Float32, {1}, 2)};
    QCOMPARE(realsOf(chain.dispatch(x)[0]), std::vector{11.0});
    QCOMPARE(realsOf(copy.dispatch(x)[0]), std::vector{7.0});
    VERIFY_ERROR(copy.dispatch({}), "was given 0 tensors");
  }

  void stepsReadAndWriteKeysWithParametersInADict() {
    const Step sum({{"h"}, {"action"}}, {{"out", "sum"}}, [](std::span<const Tensor> inputs, const TensorDict&) {
      return Tensors{inputs[0][{Ellipsis{}, 0}] + inputs[1]};
    });
    const Step all =
        Step::sequence({Step::linear({"observation"}, {"h"}, fullTensor(DType::Float32, {1, 3}, 1), counting({1}) - 10),
                        Step::relu({"h"}, {"h"}), sum});
    QCOMPARE(all.inputs(), (std::vector<Key>{{"observation"}, {"action"}}));
    TensorDict data = steps()[{Slice{0, 2}}];
    const TensorDict each = all.runForEach(data, lazyStack(std::array{all.parameters(), all.parameters() * 2}, 0));
    QVERIFY(each.batchSize() == (Shape{2, 2}) && realsOf(each.tensor({"out", "sum"})) == (Reals{0, 3, 0, 5}));
    all(data);
    QCOMPARE(realsOf(data.tensor({"out", "sum"})), (Reals{0, 3}));
    VERIFY_ERROR(all.run(data, {}), ": this parameter is missing");
    data.erase({"action"});
    VERIFY_ERROR(all(data), "action: no such key");
  }
};

TDSCOPE_TEST(ContainerTest);

}  // namespace tdscope::test

#include "container_test.moc"
