#include "core/formats/torchrl/torchrl.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/hdf5/hdf5_reader.h"
#include "core/formats/memmap_names.h"
#include "core/formats/memmap_reader.h"
#include "core/formats/metadata.h"
#include "core/formats/torchrl/atari.h"
#include "core/formats/torchrl/compact_buffer.h"
#include "core/formats/torchrl/pytree_storage.h"
#include "core/formats/torchrl/torchrl_rows.h"

namespace tdscope {
namespace {

constexpr const char* kHdf5StorageFile = "checkpoint.h5";
constexpr const char* kManifestFile = "manifest.json";

/// `storage/` in a buffer's dump, or `top` itself where only the storage was dumped.
std::optional<std::string> storageUnder(const FileTree& tree, const std::string& top) {
  if (tree.has(joinPath(top, kStorageMetadataFile))) return top;
  std::string storage = joinPath(top, "storage");
  const bool isDump =
      tree.has(joinPath(top, "buffer_metadata.json")) || tree.has(joinPath(top, "writer"), FileType::Folder);
  const bool found = tree.has(joinPath(storage, kStorageMetadataFile)) ||
                     tree.has(joinPath(storage, kHdf5StorageFile)) ||
                     (isDump && tree.has(joinPath(storage, kMetaFile)));
  return found && !tree.has(joinPath(top, kMetaFile)) ? std::optional(std::move(storage)) : std::nullopt;
}

/// Each buffer of a torchrl.checkpoint, by name, with its storage's folder.
std::vector<std::pair<std::string, std::string>> buffersInManifest(const FileTree& tree) {
  std::vector<std::pair<std::string, std::string>> buffers;
  if (!tree.has(kManifestFile) || !tree.has("components", FileType::Folder)) return buffers;
  const Json manifest = tree.readObject(kManifestFile);
  const auto* components = manifest.get<Json::Object>("components");
  if (components == nullptr) return buffers;
  for (const auto& [name, component] : *components) {
    const auto* path = component.get<std::string>("path");
    if (path == nullptr || !std::ranges::all_of(split(*path, '/'), isSafeFileName)) continue;
    if (const auto storage = storageUnder(tree, *path)) buffers.emplace_back(name, *storage);
  }
  return buffers;
}

/// What a small metadata file holds; null, with a note that starts with `consequence`, if it is broken.
Json readOrNote(const FileTree& tree, const std::string& path, const char* consequence, Dataset& dataset) {
  try {
    return tree.readObject(path);
  } catch (const Error& error) {
    dataset.notes.push_back(std::string(consequence) + " " + error.what());
    return {};
  }
}

void readRows(const FileTree& tree, const std::string& storage, const Json& metadata, Dataset& dataset) {
  const auto length = metadata.wholeNumber("len");
  if (!length) {
    if (!metadata.isNull())
      dataset.notes.push_back("The filled length is unknown. " +
                              tree.describe(joinPath(storage, kStorageMetadataFile)) +
                              ": \"len\" should be a whole number");
    return;
  }
  BufferCounters counters{*length, metadata.wholeNumber("cursor"), metadata.wholeNumber("write_count")};
  // The writer lies beside a folder named storage, even if that is the folder that was opened.
  const std::string beside = storage.empty() ? "../" : storage.substr(0, storage.rfind('/') + 1);
  if (const std::string path = beside + "writer/metadata.json";
      fileName(tree.describe(storage)) == "storage" && tree.has(path)) {
    const Json writer = readOrNote(tree, path, "The write cursor is unknown.", dataset);
    counters = {*length, writer.wholeNumber("cursor"), writer.wholeNumber("write_count")};
  }
  const auto* isPytree = metadata.get<bool>("is_pytree");
  inferRows(dataset, counters, isPytree != nullptr && *isPytree);
}

/// All that lies beside the folders on the way to the storage.
void noteOtherParts(const FileTree& tree, const std::string& storage, Dataset& dataset) {
  if (storage.empty()) return;
  std::string folder;
  for (const std::string_view onTheWay : split(storage, '/')) {
    for (const std::string& name : tree.list(folder)) {
      const std::string path = joinPath(folder, name);
      if (name == onTheWay || name.starts_with('.') || (tree.has(path, FileType::Folder) && tree.list(path).empty()))
        continue;
      const bool isRead = name == "writer" || name == "buffer_metadata.json" || name == kManifestFile;
      dataset.unshown.push_back({{}, "the checkpoint's other parts", path, !isRead});
    }
    folder = joinPath(folder, std::string(onTheWay));
  }
}

void readStorage(const FileTree& tree, const std::string& storage, Dataset& dataset, const Job& job) {
  if (const std::string path = joinPath(storage, kHdf5StorageFile); tree.has(path)) {
    const TensorDict file = readHdf5(tree.describe(path), tree.open(path), dataset.unshown, job);
    return rebuildCompactBuffer(joinHdf5Trajectories(file), dataset);
  }
  const Json metadata =
      readOrNote(tree, joinPath(storage, kStorageMetadataFile), "The filled length is unknown.", dataset);
  if (const auto* isPytree = metadata.get<bool>("is_pytree"); isPytree != nullptr && *isPytree) {
    dataset.root = readPytreeStorage(tree, storage, metadata);
  } else {
    const TensorDict stored = readMemmapFolder(tree, storage, dataset, job);
    if (isCompactBuffer(stored)) return rebuildCompactBuffer(stored, dataset);
    dataset.root = stored;
    dataset.memmapPath = tree.describe(storage);
  }
  readRows(tree, storage, metadata, dataset);
}

}  // namespace

bool isTorchRlTree(const FileTree& tree) {
  return storageUnder(tree, "") || !buffersInManifest(tree).empty() || isAtariDataset(tree);
}

void readTorchRlTree(const FileTree& tree, Dataset& dataset, const Job& job) {
  dataset.format = "TorchRL buffer";
  if (const auto storage = storageUnder(tree, "")) {
    noteOtherParts(tree, *storage, dataset);
    return readStorage(tree, *storage, dataset, job);
  }
  if (isAtariDataset(tree)) {
    dataset.format = "TorchRL Atari dataset";
    dataset.root = readAtariDataset(tree, dataset, job);
    return;
  }
  const auto buffers = buffersInManifest(tree);
  if (buffers.size() == 1) {
    noteOtherParts(tree, buffers.front().second, dataset);
    return readStorage(tree, buffers.front().second, dataset, job);
  }
  dataset.unshown.push_back({{}, "the checkpoint's other parts", "all but the buffers' storages", true});
  // Several buffers have no rows in common, so each is an entry.
  TensorDict all;
  for (const auto& buffer : buffers) {
    all.adopt(buffer.first, readOrDamaged(tree.describe(buffer.second), [&] {
                Dataset one;
                readStorage(tree, buffer.second, one, job);
                return one.root;
              }));
  }
  dataset.root = all;
  dataset.notes.emplace_back(
      "This checkpoint holds several buffers, shown with their unfilled rows. Open one component's folder to see its "
      "filled length.");
}

}  // namespace tdscope
