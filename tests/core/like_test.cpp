#include "core/actions/like.h"

#include <filesystem>

#include "core/actions/move.h"
#include "core/dict/walk.h"
#include "core/operations/writing.h"
#include "tests/support/fixtures.h"
#include "tests/support/scan_fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class LikeTest : public QObject {
  Q_OBJECT

  static bool isAllMapped(const Outcome& outcome) {
    return !outcome.plan.leaves.empty() && std::ranges::all_of(outcome.plan.leaves, [](const LeafVerdict& leaf) {
      return leaf.observed.value().storage == StorageKind::Mapped;
    });
  }

 private slots:
  // The bug that gave rise to this project: under a dict with a device, memmap_like cast each new leaf to that device,
  // which silently turned it into an ordinary tensor.
  void likeADictWithADeviceIsAllMapped() {
    for (const std::string device : {"cpu", "ram", "cuda:0"}) {
      const Sandbox box;
      const Outcome outcome = runLike(*inMemory(withDeviceLabel(steps(), device)), {.destination = box / "like"});
      QCOMPARE(outcome.plan.leaves.size(), 5U);
      QVERIFY(isAllMapped(outcome));
      // What is written to the file shows in the tensor, which it would not in a copy.
      const Tensor action = resolveValues(*outcome.result, {{"action"}, "0"});
      QCOMPARE(realsOf(action)[0], 0.0);
      patchFile(box / "like/action.memmap", 0, "\x07");
      QCOMPARE(realsOf(action)[0], 7.0);
    }
  }

  void aDTypeChangeKeepsTheDictsDevice() {
    const Sandbox box;
    const DatasetPtr saved = save(steps(), box / "data");
    for (const std::string device : {"cpu", "cuda:0"}) {
      const Outcome outcome =
          runMove(*inMemory(withDeviceLabel(saved->dict(), device)), {.dtype = DType::Float32, .floatsOnly = false});
      QVERIFY(outcome.result->dict().device() == device);
      QVERIFY(outcome.result->root.at({"next"}).as<TensorDict>()->device() == device);
      for (const LeafVerdict& leaf : outcome.plan.leaves)
        QCOMPARE(leaf.isMapped(), leaf.before.dtype == DType::Float32);
    }
  }

  void everyKindKeepsItsStructure() {
    const Sandbox box;
    const Outcome outcome = runLike(*save(everyKind(), box / "data"), {.destination = box / "like"});
    COMPARE_TEXT(structureOf(outcome.result->root), structureOf(everyKind()));
    QVERIFY(isAllMapped(outcome) && outcome.plan.caveats.losses.empty());
  }

  void noSourceValueIsRead() {
    const Sandbox box;
    const DatasetPtr source = save(steps(), box / "data");
    std::filesystem::remove_all(box / "data");
    QVERIFY(isAllMapped(runLike(*source, {.destination = box / "like"})));
  }

  void oneRowExpandsToASparseTerabyte() {
    NEEDS_TERABYTE_MAPPING();
    const Sandbox box;
    const LikeRequest request{.scope = {.keys = {{"pixels"}, {"next", "reward"}}},
                              .destination = box / "like",
                              .fromRow = 3,
                              .batchSize = Shape{4'000'000'000, 4},
                              .dtypes = {{{"next"}, DType::BFloat16}}};
    const Outcome outcome = runLike(*inMemory(steps()), request);
    COMPARE_TEXT(structureOf(outcome.result->root),
                 "[] dict [4000000000, 4]\npixels tensor [4000000000, 4, 4, 6, 3] uint8\nnext dict [4000000000, "
                 "4]\nnext/reward tensor [4000000000, 4, 1] bfloat16\n");
    const FileStatus file = fileStatus(box / "like/pixels.memmap").value();
    QVERIFY(file.byteSize > 1024 * kGiB && file.allocatedBytes < kMiB && isAllMapped(outcome));
  }

  void aSubDictALeafAndASlice() {
    const Sandbox box;
    const auto planned = [&](const Selection& selection) {
      return structureOf(planLike(*inMemory(steps()), {{selection}, box / "like"}).preview);
    };
    COMPARE_TEXT(planned({{"next"}, "2:6"}), "[] dict [4]\nreward tensor [4, 1] float32\ndone tensor [4, 1] bool\n");
    COMPARE_TEXT(planned({{"observation"}, "2:6"}), "[] dict [4]\nobservation tensor [4, 3] float32\n");
    COMPARE_TEXT(planned({{"observation"}, ":, 0"}), "[] dict []\nobservation tensor [10] float32\n");
    QVERIFY(listFolder(box.path()).empty());
  }

  void aNewBatchSizeSaysWhatItHadToChoose() {
    const Sandbox box;
    const Outcome outcome = runLike(*inMemory(everyKind()), {.destination = box / "like", .batchSize = Shape{4}});
    const Node& root = outcome.result->root;
    QCOMPARE(*root.at({"agents", "1", "ragged"}).shape(), (Shape{4, 5}));
    QCOMPARE(root.at({"tokens"}).as<Jagged>()->sizes(), (std::vector<std::int64_t>{1, 2, 3, 2, 2, 2, 1, 2}));
    VERIFY_CONTAINS(outcome.plan.caveats.warnings.at(0), "tokens gets 4 components");
    VERIFY_CONTAINS(outcome.plan.caveats.warnings.at(1), "prompt has an item for each row");
  }

  void reservingTakesTheSpace() {
    const Sandbox box;
    (void)runLike(*inMemory(steps()), {.destination = box / "like", .batchSize = Shape{100'000}, .reserve = true});
    QVERIFY(fileStatus(box / "like/pixels.memmap")->allocatedBytes >= 7'200'000);
  }

  void moreThanTheDiskHoldsIsAWarningIfSparseAndRefusedIfReserved() {
    const Sandbox box;
    LikeRequest request{.destination = box / "like", .batchSize = Shape{diskHeadroom(box.path()).bytes}};
    const Plan sparse = planLike(*inMemory(steps()), request);
    QVERIFY(!sparse.refusal);
    VERIFY_CONTAINS(sparse.caveats.warnings.at(0), "will crash");
    request.reserve = true;
    VERIFY_ERROR(runLike(*inMemory(steps()), request), "free disk space allows only");
  }

  void asABufferNoRowIsFilled() {
    const Sandbox box;
    const DatasetPtr source = save(steps(), box / "source");
    const Outcome made = runLike(*source, {.destination = box / "new", .batchSize = Shape{500}, .asBuffer = true});
    QCOMPARE(made.result->rows.filledRows, 0);
    QVERIFY(!made.result->rows.isEstimated);
    VERIFY_CONTAINS(made.plan.equivalents.python, "LazyMemmapStorage(500, ndim=1, scratch_dir=path + '/storage'");
    VERIFY_ERROR(runLike(*source, {.destination = box / "row", .fromRow = 0, .asBuffer = true}), "needs a batch size");
  }

  void theEquivalentLinesAreQuoted() {
    const Sandbox box;
    const LikeRequest request{{{{"next"}, "2:6"}, {{"done"}}}, "/x/it's", std::nullopt, Shape{8, 2}};
    const Equivalents lines = planLike(*save(steps(), box / "my data"), request).equivalents;
    COMPARE_TEXT(lines.python, "TensorDict.load_memmap('" + box / "my data" +
                                   R"(')['next'].select('done')[2:6][0].expand(8, 2).memmap_like('/x/it\'s'))");
    COMPARE_TEXT(
        commandFor(snapshotOf(box / "my data", {.rowChoice = kWholeCapacity}), request),
        "tdscope-cli like '" + box / "my data" + R"(' '/x/it'\''s' --key next --index 2:6 --select done --batch 8,2)");
  }
};

TDSCOPE_TEST(LikeTest);

}  // namespace tdscope::test

#include "like_test.moc"
