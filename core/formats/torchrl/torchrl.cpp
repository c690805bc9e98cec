#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/formats/fitting.h"
#include "core/formats/format.h"
#include "core/formats/hdf5/hdf5_reader.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/memmap/memmap_reader.h"
#include "core/formats/metadata.h"
#include "core/formats/torchrl/atari.h"
#include "core/formats/torchrl/compact_buffer.h"
#include "core/formats/torchrl/components.h"
#include "core/formats/torchrl/priorities.h"
#include "core/formats/torchrl/pytree_storage.h"
#include "core/formats/torchrl/scratch_rows.h"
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

struct Component {
  std::string name;
  std::string folder;
  std::optional<std::string> storage;  ///< Of a buffer.
};

/// Those of a torchrl.checkpoint.
std::vector<Component> componentsInManifest(const FileTree& tree) {
  std::vector<Component> found;
  if (!tree.has(kManifestFile) || !tree.has("components", FileType::Folder)) return found;
  const Json manifest = tree.readObject(kManifestFile);
  const auto* components = manifest.get<Json::Object>("components");
  if (components == nullptr) return found;
  for (const auto& [name, component] : *components) {
    const auto* path = component.get<std::string>("path");
    if (path != nullptr && std::ranges::all_of(split(*path, '/'), isSafeFileName))
      found.push_back({name, *path, storageUnder(tree, *path)});
  }
  return found;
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

/// A buffer's other parts lie beside a folder named storage, even if that is the folder that was opened.
std::optional<std::string> besideStorage(const FileTree& tree, const std::string& storage, const std::string& part) {
  if (fileName(tree.describe(storage)) != "storage") return std::nullopt;
  return (storage.empty() ? "../" : storage.substr(0, storage.rfind('/') + 1)) + part;
}

void readRows(const FileTree& tree, const std::string& storage, const Json& metadata, Dataset& dataset) {
  const auto length = metadata.wholeNumber("len");
  if (!length) {
    if (!metadata.isNull())
      dataset.notes.push_back("The recorded length is not used. " +
                              tree.describe(joinPath(storage, kStorageMetadataFile)) +
                              ": \"len\" should be a whole number");
    return;
  }
  BufferCounters counters{*length, metadata.wholeNumber("cursor"), metadata.wholeNumber("write_count")};
  if (const auto path = besideStorage(tree, storage, "writer/metadata.json"); path && tree.has(*path)) {
    const Json writer = readOrNote(tree, *path, "The write cursor is unknown.", dataset);
    counters = {*length, writer.wholeNumber("cursor"), writer.wholeNumber("write_count")};
  }
  const auto* isPytree = metadata.get<bool>("is_pytree");
  inferRows(dataset, counters, isPytree != nullptr && *isPytree);
}

/// What ReplayBuffer.dumps writes beside the storage.
constexpr std::array kBufferParts{"buffer_metadata.json", "writer",      "sampler", "rng_state",
                                  "transform.t",          "prefetch.pkl"};

/// The file at `path` within the buffer's folder, or all files below it.
void addCompanions(const FileTree& tree, const std::string& buffer, const std::string& path, Dataset& dataset) {
  constexpr std::ptrdiff_t kDeepest = 4;  // a link may lead back up
  const std::string whole = joinPath(buffer, path);
  if (tree.has(whole)) return dataset.companions.push_back({path, wholeFile(tree.open(whole))});
  if (!tree.has(whole, FileType::Folder) || std::ranges::count(path, '/') >= kDeepest) return;
  for (const std::string& name : tree.list(whole)) addCompanions(tree, buffer, joinPath(path, name), dataset);
}

/// A copy of a whole buffer's dump is one too, with the same writer and sampler.
void keepAsCheckpoint(const FileTree& tree, const std::string& storage, Dataset& dataset) {
  if (fileName(storage) != "storage") return;
  dataset.writer = &kCheckpointWriter;
  const std::string buffer = storage == "storage" ? "" : parentPath(storage);
  for (const char* part : kBufferParts) {
    try {
      addCompanions(tree, buffer, part, dataset);
    } catch (const Error& error) {
      dataset.unshown.push_back({{}, "parts of the checkpoint that cannot be read", error.what(), true});
    }
  }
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
    const TensorDict file = readHdf5(Candidate{tree.describe(path)}.withContent(tree.open(path)), dataset, job);
    return rebuildCompactBuffer(joinHdf5Trajectories(file), dataset);
  }
  const Json metadata =
      readOrNote(tree, joinPath(storage, kStorageMetadataFile), "The recorded length is not used.", dataset);
  if (const auto* isPytree = metadata.get<bool>("is_pytree"); isPytree != nullptr && *isPytree) {
    dataset.root = readPytreeStorage(tree, storage, metadata);
  } else {
    const TensorDict stored = readMemmapFolder(tree, storage, dataset, job);
    if (isCompactBuffer(stored)) return rebuildCompactBuffer(stored, dataset);
    dataset.root = stored;
    dataset.memmapPath = tree.describe(storage);
  }
  readRows(tree, storage, metadata, dataset);
  if (!dataset.rows.filledRows) dataset.rows = estimateLostRows(dataset.dict(), dataset.options.stepKeys);
}

/// The one buffer that a checkpoint is shown as.
void readBuffer(const FileTree& tree, const std::string& storage, Dataset& dataset, const Job& job) {
  noteOtherParts(tree, storage, dataset);
  readStorage(tree, storage, dataset, job);
  keepAsCheckpoint(tree, storage, dataset);
  const auto sampler = besideStorage(tree, storage, "sampler");
  if (dataset.options.withSampler && sampler) addPriorities(tree, *sampler, dataset);
}

void readAllComponents(const FileTree& tree, const std::vector<Component>& components, const Candidate& candidate,
                       Dataset& dataset, const Job& job) {
  TensorDict all;
  bool holdsBuffer = false;
  for (const Component& component : components) {
    holdsBuffer = holdsBuffer || component.storage;
    all.adopt(component.name, readOrDamaged(tree.describe(component.folder), [&] {
                if (!component.storage)
                  return readComponent(tree, component.folder, candidate, {component.name}, dataset, job);
                Dataset buffer;
                readStorage(tree, *component.storage, buffer, job);
                if (buffer.rows.filledRows)
                  dataset.innerBuffers.push_back({{component.name}, buffer.dict().batchSize(), buffer.rows});
                dataset.notes.insert(dataset.notes.end(), buffer.notes.begin(), buffer.notes.end());
                return buffer.root;
              }));
  }
  const Json manifest = tree.readObject(kManifestFile);
  const auto* metadata = manifest.get<Json::Object>("metadata");
  dataset.root = Node(all).withAttributes(metadata != nullptr ? attributesFrom(*metadata) : nullptr);
  if (!holdsBuffer || dataset.options.allComponents) dataset.format = "TorchRL checkpoint";
  if (!holdsBuffer) return;
  dataset.unshown.push_back({{}, "the checkpoint's other parts", "the samplers and writers of its buffers", true});
}

/// A replay buffer's or storage's dump, a checkpoint that holds one, or a downloaded Atari dataset.
bool isTorchRlTree(const FileTree& tree) {
  return storageUnder(tree, "") || !componentsInManifest(tree).empty() || isAtariDataset(tree) ||
         (holdsStateDict(tree, "") && !tree.has(kMetaFile));
}

/// The root is the buffer's storage. A broken part other than that gives a note.
void readTorchRlTree(const FileTree& tree, const Candidate& candidate, Dataset& dataset, const Job& job) {
  dataset.mayHaveComponents = true;
  if (const auto storage = storageUnder(tree, "")) return readBuffer(tree, *storage, dataset, job);
  if (isAtariDataset(tree)) {
    dataset.format = "TorchRL Atari dataset";
    dataset.root = readAtariDataset(tree, dataset, job);
    return;
  }
  const std::vector<Component> components = componentsInManifest(tree);
  if (components.empty()) {
    dataset.format = "TorchRL state dict";
    return setRoot(dataset, readComponent(tree, "", candidate, {}, dataset, job));
  }
  const auto isBuffer = [](const Component& component) { return component.storage.has_value(); };
  if (std::ranges::count_if(components, isBuffer) != 1 || dataset.options.allComponents)
    return readAllComponents(tree, components, candidate, dataset, job);
  // Its rows are what most questions are about, and nothing else in the checkpoint has them.
  const std::string& storage = std::ranges::find_if(components, isBuffer)->storage.value();
  if (components.size() > 1) {
    dataset.notes.emplace_back(
        "Only this checkpoint's buffer is shown. For its weights and other components, choose Dataset > Show all "
        "components, or give --components.");
  }
  readBuffer(tree, storage, dataset, job);
}

}  // namespace

const TreeFormat kTorchRlFormat{
    "TorchRL buffer",
    isTorchRlTree,
    [](const auto& tree, const Candidate& candidate, Dataset& dataset, const Job& job) {
      readTorchRlTree(*tree, candidate, dataset, job);
    },
    [](std::string_view name) { return name == kStorageMetadataFile; },
};

}  // namespace tdscope
