#include "core/actions/like.h"
#include "core/formats/torchrl/compact_buffer.h"
#include "core/open/open.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class TorchRlTest : public QObject {
  Q_OBJECT

  /// Two environments of four steps. The first ends an episode at step 1, and the second at its last step.
  static TensorDict compact(bool isFull, int shift, std::int64_t observations) {
    TensorDict stored;
    stored.set({"_storage_shape"}, Value(Shape{4, 2}));
    stored.set({"is_full"}, Value(isFull));
    stored.set({"shift"}, Value(shift));
    stored.set({"done"}, tensorOf<std::uint8_t>({0, 1, 0, 0, 0, 0, 0, 1}, DType::Bool, Shape{8, 1}));
    stored.set({"reward"}, counting({8, 1}, DType::Float32));
    stored.set({"observation"}, counting({observations}));
    return stored;
  }

  static DatasetPtr dumped(const TensorDict& storage, const std::string& path) {
    save(storage, path + "/storage");
    writeFile(path + "/storage/storage_metadata.json", R"({"metadata": {}, "is_pytree": false, "len": 6})");
    return openDataset(path);
  }
  static std::vector<double> valuesAt(const Dataset& dataset, const char* key) {
    return realsOf(resolveValues(dataset, {parseKey(key)}));
  }

 private slots:
  void aWrappedCompactBufferGetsItsNextBack() {
    const Sandbox box;
    const DatasetPtr buffer = dumped(compact(true, 1, 11), box / "flat");
    QCOMPARE(buffer->rows.oldestRow, 1);
    QCOMPARE(valuesAt(*buffer, "observation"), (std::vector<double>{4, 9, 0, 6, 1, 7, 3, 8}));
    QCOMPARE(valuesAt(*buffer, "next/observation"), (std::vector<double>{5, 10, 1, 7, 2, 8, 4, 9}));
    QCOMPARE(valuesAt(*buffer, "next/reward"), (std::vector<double>{3, 7, 0, 4, 1, 5, 2, 6}));
    QCOMPARE(valuesAt(*buffer, "done"), std::vector<double>(8));
    QVERIFY(resolveValues(*buffer, {{"next", "done"}}).isMapped() && buffer->root.find({"reward"}) == nullptr);
  }

  void theNestedAndHdf5FormsAreJoinedFirst() {
    const Sandbox box;
    TensorDict nested = compact(false, 2, 11);
    nested.set({"observation"}, Jagged(counting({11}), 1, {3, 2, 6}));
    QCOMPARE(valuesAt(*dumped(nested, box / "nested"), "next/observation"), (std::vector<double>{1, 6, 2, 7}));

    TensorDict file;
    file.set({"_storage_shape"}, tensorOf<std::int64_t>({3}, DType::Int64));
    file.set({"is_full"}, tensorOf<std::uint8_t>({1}, DType::Bool, Shape{}));
    file.set({"shift"}, tensorOf<std::int64_t>({3}, DType::Int64, Shape{}));
    file.set({"traj_0", "done"}, tensorOf<std::uint8_t>({1}, DType::Bool));
    file.set({"traj_0", "x"}, counting({2}));
    file.set({"traj_1", "done"}, tensorOf<std::uint8_t>({0, 0}, DType::Bool));
    file.set({"traj_1", "x"}, tensorOf<std::int64_t>({7, 8, 9}, DType::Int64));
    Dataset joined;
    rebuildCompactBuffer(joinHdf5Trajectories(file), joined);
    QCOMPARE(valuesAt(joined, "next/x"), (std::vector<double>{1, 8, 9}));
  }

  void aCompactBufferThatDoesNotAddUpStaysReadable() {
    const Sandbox box;
    VERIFY_ERROR(valuesAt(*dumped(compact(true, 0, 12), box / "long"), "observation"),
                 "observation.memmap: has 12 rows");
    const DatasetPtr stored = dumped(compact(true, 9, 11), box / "shifted");
    VERIFY_CONTAINS(stored->notes.at(0), "shown as it is stored");
    QCOMPARE(valuesAt(*stored, "observation").size(), 11U);
  }

  void aPytreesDottedNamesAreMatchedAgainstItsFiles() {
    const Sandbox box;
    writeFile(box / "storage/storage_metadata.json",
              R"({"is_pytree": true, "len": 1, "metadata": {"b.1.c.d": {"dtype": "torch.uint8", "shape": [2]}}})");
    writeFile(box / "storage/b/1/c.d.memmap", "ab");
    QCOMPARE(valuesAt(*openDataset(box.path()), "b/1/c.d"), std::vector<double>{'a'});
  }

  void aManifestLeadsToItsBufferWhateverStateTheSamplerIsIn() {
    const Sandbox box;
    dumped(steps(), box / "components/0-buffer");
    writeFile(box / "components/0-buffer/sampler/meta.json", "{");
    writeFile(box / "manifest.json",
              R"({"components": {"model": {"path": "../.."}, "buffer": {"path": "components/0-buffer"}}})");
    QCOMPARE(valuesAt(*openDataset(box.path()), "action").size(), 6U);
  }

  void aLiveScratchFoldersLengthIsEstimatedFromWhatWasWritten() {
    const Sandbox box;
    (void)createLike(*inMemory(steps()), {.destination = box / "scratch", .batchSize = Shape{1'000'000}});
    QVERIFY(!openDataset(box / "scratch")->rows.filledRows);
    patchFile(box / "scratch/pixels.memmap", 0, std::string(72 * 700, 1));
    patchFile(box / "scratch/action.memmap", 8 * 1233, "\x01");
    const RowModel rows = openDataset(box / "scratch")->rows;
    QVERIFY(rows.filledRows == 1234 && rows.isEstimated);
    patchFile(box / "scratch/next/done.memmap", 999'999, "\x01");
    QVERIFY(!openDataset(box / "scratch")->rows.filledRows);
  }

  void atariRunsGetTheirNextObservation() {
    const Sandbox box;
    TensorDict run;
    run.set({"data", "observation"}, counting({4}));
    run.set({"data", "next", "reward"}, counting({3}));
    save(run, box / "0");
    writeFile(box / "processed.json", "{}");
    const DatasetPtr dataset = openDataset(box.path());
    QCOMPARE(valuesAt(*dataset, "0/data/observation"), (std::vector<double>{0, 1, 2}));
    QCOMPARE(valuesAt(*dataset, "0/data/next/observation"), (std::vector<double>{1, 2, 3}));
  }
};

TDSCOPE_TEST(TorchRlTest);

}  // namespace tdscope::test

#include "torchrl_test.moc"
