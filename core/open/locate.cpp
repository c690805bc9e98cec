#include "core/open/locate.h"

#include <deque>
#include <set>

#include "core/base/error.h"
#include "core/dict/walk.h"
#include "core/formats/format.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/torchrl/torchrl_rows.h"
#include "core/io/file_tree.h"
#include "core/open/open.h"

namespace tdscope {
namespace {

constexpr int kSearchDepth = 4;
constexpr std::size_t kMostSearchedEntries = 20'000;
constexpr std::size_t kMostFoundDatasets = 64;

/// True if `folder` is an entry of the dataset in its parent, and not one that merely lies there.
bool belongsToParent(const std::string& folder) {
  const DiskTree parent(parentPath(folder));
  const std::string name = fileName(folder);
  try {
    if (folder == "/") return false;
    if (!parent.has(kMetaFile))
      return parent.has(kLegacyMetaFile) || parent.has(kStorageMetadataFile) ||
             (name == "storage" && isDataset(parentPath(folder)));
    return parent.readObject(kMetaFile).find("_type") != nullptr;
  } catch (const Error&) {
    return false;
  }
}

/// Pickles and gzip files go to `possible` instead.
void searchBelow(const std::string& top, Located& found, std::vector<std::string>& possible, const Job& job) {
  std::deque<std::pair<std::string, int>> pending{{top, 1}};
  std::set<FileIdentity> seen;
  std::size_t searched = 0;
  const auto examine = [&](const std::string& path, int depth) {
    const auto status = fileStatus(path);
    if (!status || !seen.insert(status->identity).second) return;
    const Likeness likeness = likenessOf(path);
    if (likeness != Likeness::None) {
      (likeness == Likeness::Dataset ? found.paths : possible).push_back(path);
    } else if (status->type == FileType::Folder && depth < kSearchDepth) {
      pending.emplace_back(path, depth + 1);
    }
  };
  for (; !pending.empty(); pending.pop_front()) {
    const auto [folder, depth] = pending.front();
    std::vector<std::string> names;
    try {
      names = listFolder(folder);
    } catch (const Error&) {
      if (folder == top) throw;
    }
    const DiskTree tree(folder);
    for (const std::string& name : names) {
      job.checkpoint();
      found.incomplete = ++searched > kMostSearchedEntries || found.paths.size() == kMostFoundDatasets;
      if (found.incomplete) return;
      try {
        if (!name.starts_with('.')) examine(tree.describe(name), depth);
      } catch (const Error&) {
        continue;  // what we may not look into is no dataset of ours
      }
    }
  }
}

}  // namespace

Located locateDatasets(const std::string& path, const Job& job) {
  Located found;
  const auto status = fileStatus(path);
  if (status && status->type == FileType::Regular) {
    // The file itself may be a link into a store, so only its folder is resolved.
    const std::string name = fileName(path);
    std::string folder = resolvedPath(path.substr(0, path.size() - name.size()) + ".");
    const bool isLeaf = name.ends_with(kLeafSuffix);
    if (isFileOfTreeFormat(name) && isDataset(folder)) {
      if (isLeaf) found.leafFile = joinPath(folder, name);
      while (isLeaf && belongsToParent(folder)) folder = parentPath(folder);
      found.paths.push_back(folder);
    }
  } else if (status && status->type == FileType::Folder && !isDataset(path)) {
    std::vector<std::string> possible;
    searchBelow(resolvedPath(path), found, possible, job);
    if (found.paths.empty()) {
      found.incomplete = found.incomplete || possible.size() > kMostFoundDatasets;
      possible.resize(std::min(possible.size(), kMostFoundDatasets));
      found.paths = std::move(possible);
    }
  }
  if (found.paths.empty()) found.paths.push_back(path);
  return found;
}

Key keyOfFile(const Dataset& dataset, const std::string& file) {
  if (file.empty()) return {};
  for (const Leaf& leaf : leavesOf(dataset.root)) {
    if (leaf.values.storage().file == file) return leaf.key;
  }
  return {};
}

}  // namespace tdscope
