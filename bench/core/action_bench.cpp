// Create like, Move to device and Save a copy, planning included. All but like/10000_leaves also check against the
// kernel.

#include "bench/cases.h"
#include "bench/support/floors.h"
#include "bench/support/workbench.h"
#include "core/actions/like.h"
#include "core/actions/move.h"
#include "core/actions/save_copy.h"
#include "core/base/file.h"
#include "core/open/open.h"

namespace tdscope::bench {
namespace {

struct LikeCase {
  std::string name;
  std::function<DatasetPtr()> source;
  std::optional<Shape> batchSize;
  int fileCount = 0;
  std::int64_t fileBytes = 0;
};

void registerLike(const LikeCase& like, bool checked) {
  registerComparison("like/" + like.name + (checked ? "_checked" : ""), [like, checked](benchmark::State& state) {
    const DatasetPtr source = like.source();
    std::string folder;
    // Nothing is removed between rounds: ext4 is slow to reuse the inodes of files deleted moments ago.
    const auto create = [&] {
      const LikeRequest request{.destination = folder = scratchPath(), .batchSize = like.batchSize};
      if (checked) {
        (void)runLike(*source, request);
      } else {
        (void)createLike(*source, request);
      }
    };
    timeAgainstFloor(state, create, [&] {
      const std::string plain = scratchPath();
      createAndFlushFiles(plain, like.fileCount, like.fileBytes);
      if (checked) mapEachFile(plain, like.fileCount, like.fileBytes);
    });
    std::int64_t allocated = 0;
    for (const std::string& name : listFolder(folder))
      allocated += fileStatus(folder + "/" + name).value().allocatedBytes;
    state.counters["disk_KiB"] = static_cast<double>(allocated) / kKiB;
  });
}

DatasetPtr oneRowOfAMebibyte() {
  TensorDict row;
  row.set({"x"}, Tensor::meta(DType::UInt8, {kMiB}));
  return std::make_shared<const Dataset>(Dataset{.root = row});
}

void registerMove(const std::string& name, const MoveRequest& request, bool floorUsesHugePages) {
  registerComparison("to/" + name, [request, floorUsesHugePages](benchmark::State& state) {
    const std::string& path = largeLeaf(DType::Float32);
    std::optional<Outcome> outcome;
    std::shared_ptr<void> copy;
    timeAgainstFloor(
        state, [&] { outcome = runMove(*openDataset(path), request); },
        [&] { copy = copyIntoFreshMemory(path + "/x.memmap", floorUsesHugePages); },
        [&] {
          if (outcome) state.counters["added_private_MiB"] = static_cast<double>(outcome->privateByteChange) / kMiB;
          outcome.reset();
          copy.reset();
        });
  });
}

void registerCopy(const std::string& name, const std::string& suffix) {
  registerComparison("copy/" + name, [suffix](benchmark::State& state) {
    const std::string& path = largeLeaf(DType::Float32);
    const std::string copy = scratchPath() + suffix;
    timeAgainstFloor(
        state, [&] { (void)runCopy(*openDataset(path), {.destination = copy}); },
        [&] { copyWithCpAndFlush(path, copy); }, [&] { removeScratch(copy); });
  });
}

}  // namespace

void registerActionCases() {
  registerLike({"1TiB", oneRowOfAMebibyte, Shape{kMiB}, 1, kMiB * kMiB}, true);
  const LikeCase many{"10000_leaves", [] { return openDataset(manyLeaves()); }, std::nullopt, kManyLeaves, 4 * kKiB};
  registerLike(many, false);
  registerLike(many, true);
  registerCopy("folder", "");
  for (const std::string format : {"tdz", "safetensors", "zarr", "h5", "npz"}) registerCopy(format, "." + format);
  registerMove("cpu", {.device = "cpu"}, false);
  registerMove("ram", {.device = "ram"}, false);
  registerMove("ram_against_huge_pages", {.device = "ram"}, true);
  registerMove("ram_as_float16", {.device = "ram", .dtype = DType::Float16}, true);
}

}  // namespace tdscope::bench
