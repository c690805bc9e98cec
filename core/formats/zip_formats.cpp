// What a zip can be: a torch.save file, a .npz, or a tree of files such as a .tdz.

#include <algorithm>

#include "core/formats/format.h"
#include "core/formats/memmap_names.h"
#include "core/formats/metadata.h"
#include "core/formats/npy.h"
#include "core/formats/pickle/torch_save.h"
#include "core/formats/tree_dataset.h"
#include "core/formats/zip/zip_tree.h"

namespace tdscope {
namespace {

constexpr std::string_view kNpySuffix = ".npy";

bool isNpz(const ZipTree& tree) {
  return std::ranges::any_of(tree.paths(), [](const std::string& path) { return path.ends_with(kNpySuffix); });
}

TensorDict readNpz(const ZipTree& tree, std::vector<Unshown>& unshown, const Job& job) {
  TensorDict dict;
  for (const std::string& path : tree.paths()) {
    job.checkpoint();
    if (!path.ends_with(kNpySuffix)) {
      unshown.push_back({{}, "other files in the archive", path, true});
      continue;
    }
    dict.adopt(tree.top() + path.substr(0, path.size() - kNpySuffix.size()),
               readOrDamaged(tree.describe(path), [&] { return readNpy(tree.open(path)); }));
  }
  return dict;
}

bool recognisesZip(const Candidate& candidate) {
  if (!candidate.head.starts_with(kZipSignature)) return false;
  const ZipTree tree(candidate.content, candidate.path);
  if (tree.has(kTorchPickleFile) || isTreeDataset(tree) || isNpz(tree)) return true;
  if (tree.isRecovered())
    throw Error(ErrorKind::Format, "the archive is truncated before its metadata", candidate.path);
  return false;
}

void readZip(const Candidate& candidate, Dataset& dataset, const Job& job) {
  const ZipTree tree(candidate.content, candidate.path);
  if (tree.isRecovered()) dataset.notes.push_back(candidate.path + " is truncated. What lies before the cut is shown.");
  if (tree.has(kTorchPickleFile)) {
    setRoot(dataset, readTorchSave(tree, dataset.unshown));
    dataset.format = "torch.save file";
  } else if (isTreeDataset(tree)) {
    readTreeDataset(tree, dataset, job);
    const bool isTdz = !dataset.memmapPath.empty() && tree.top().empty() && tree.has(kMetaFile);
    dataset.format = isTdz ? "tdz archive" : "zipped " + dataset.format;
    dataset.memmapPath = isTdz ? candidate.path : "";
  } else {
    dataset.root = readNpz(tree, dataset.unshown, job);
    dataset.format = "npz archive";
  }
}

}  // namespace

const Format kZipFormat{"zip archive", recognisesZip, readZip};

}  // namespace tdscope
