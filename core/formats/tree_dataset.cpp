#include "core/formats/tree_dataset.h"

#include "core/base/error.h"
#include "core/formats/format.h"
#include "core/formats/memmap/legacy_reader.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/memmap/memmap_reader.h"
#include "core/formats/memmap/raw_folder.h"
#include "core/formats/pickle/distributed_checkpoint.h"
#include "core/formats/torchrl/scratch_rows.h"
#include "core/formats/torchrl/torchrl.h"
#include "core/formats/zarr/zarr_reader.h"

namespace tdscope {
namespace {

void readPlainFolder(const FileTree& tree, Dataset& dataset, const Job& job) {
  try {
    dataset.root = readMemmapFolder(tree, "", dataset, job);
    dataset.format = "memmap folder";
    dataset.rows = estimateScratchRows(dataset.dict(), dataset.options.stepKeys);
    dataset.memmapPath = tree.describe("");
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Unsupported || !hasLeafFiles(tree, "")) throw;
    readRawFolder(tree, "", dataset, job);
    dataset.root.as<TensorDict>()->adopt(kMetaFile, Damaged{error.what()});
  }
}

}  // namespace

bool isTreeDataset(const FileTree& tree) {
  return tree.status(kMetaFile) || tree.has(kLegacyMetaFile) || isZarrStore(tree) || isDistributedCheckpoint(tree) ||
         isTorchRlTree(tree) || hasLeafFiles(tree, "");
}

void readTreeDataset(const std::shared_ptr<const FileTree>& tree, const Candidate& candidate, Dataset& dataset,
                     const Job& job) {
  if (dataset.options.rawLeaves.empty()) {
    if (isTorchRlTree(*tree)) return readTorchRlTree(*tree, candidate, dataset, job);
    if (tree->status(kMetaFile)) return readPlainFolder(*tree, dataset, job);
    if (isZarrStore(*tree)) return readZarrStore(tree, candidate, dataset, job);
    if (isDistributedCheckpoint(*tree)) return readDistributedCheckpoint(*tree, dataset, job);
    if (tree->has(kLegacyMetaFile)) {
      dataset.root = readLegacyFolder(*tree, "", job);
      dataset.format = "2023 memmap folder";
      return;
    }
  }
  readRawFolder(*tree, "", dataset, job);
}

const Format kFolderFormat{
    "folder",
    [](const Candidate& candidate) {
      return candidate.status.type == FileType::Folder && isTreeDataset(DiskTree(candidate.path));
    },
    [](const Candidate& candidate, Dataset& dataset, const Job& job) {
      readTreeDataset(std::make_shared<const DiskTree>(candidate.path), candidate, dataset, job);
    },
};

}  // namespace tdscope
