#include "core/base/error.h"
#include "core/formats/format.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/memmap/memmap_reader.h"
#include "core/formats/torchrl/scratch_rows.h"

namespace tdscope {

namespace {

void readPlainFolder(const std::shared_ptr<const FileTree>& tree, const Candidate& candidate, Dataset& dataset,
                     const Job& job) {
  try {
    dataset.root = readMemmapFolder(*tree, "", dataset, job);
    dataset.rows = estimateScratchRows(dataset.dict(), dataset.options.stepKeys);
    dataset.memmapPath = tree->describe("");
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Unsupported || !kRawFolderFormat.recognises(*tree)) throw;
    dataset.format = kRawFolderFormat.name;
    kRawFolderFormat.read(tree, candidate, dataset, job);
    dataset.root.as<TensorDict>()->adopt(kMetaFile, Damaged{error.what()});
  }
}

}  // namespace

const TreeFormat kMemmapFormat{
    "memmap folder",
    [](const FileTree& tree) { return tree.status(kMetaFile).has_value(); },
    readPlainFolder,
    [](std::string_view name) { return name == kMetaFile; },
};

}  // namespace tdscope
