#include "core/base/error.h"
#include "core/formats/format.h"
#include "core/formats/memmap_names.h"
#include "core/formats/memmap_reader.h"
#include "core/formats/torchrl_rows.h"

namespace tdscope {
namespace {

/// The folder that holds the storage: `storage/` in a checkpoint, or the top where only the storage was dumped.
std::optional<std::string> storageFolder(const FileTree& tree) {
  for (const char* folder : {"", "storage"}) {
    if (tree.has(joinPath(folder, kStorageMetadataFile)) && tree.has(joinPath(folder, kMetaFile))) return folder;
  }
  return std::nullopt;
}

std::optional<std::int64_t> counterIn(const Json& object, std::string_view name) {
  const auto* value = object.get<std::int64_t>(name);
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

void readCheckpoint(const Candidate& candidate, Dataset& dataset, const Job& job) {
  const DiskTree tree(candidate.path);
  const std::string storage = storageFolder(tree).value_or("");
  dataset.root = readMemmapFolder(tree, storage, dataset.notes, job);
  dataset.memmapPath = tree.describe(storage);

  BufferCounters counters;
  try {
    const std::string path = joinPath(storage, kStorageMetadataFile);
    const Json metadata = tree.readObject(path);
    const auto length = counterIn(metadata, "len");
    if (!length) throw Error(ErrorKind::Format, "has no 'len'", tree.describe(path));
    counters = {*length, counterIn(metadata, "cursor")};
  } catch (const Error& error) {
    dataset.notes.push_back(std::string("The filled length is unknown. ") + error.what());
    return;
  }
  const bool insideCheckpoint = storage.empty() && fileName(candidate.path) == "storage";
  const std::string writerPath = insideCheckpoint ? "../writer/metadata.json" : "writer/metadata.json";
  try {
    if (tree.has(writerPath)) {
      const Json writer = tree.readObject(writerPath);
      counters = {counters.length, counterIn(writer, "cursor"), counterIn(writer, "write_count")};
    }
  } catch (const Error& error) {
    dataset.notes.push_back(std::string("The write cursor is unknown. ") + error.what());
  }
  dataset.rows = inferRowModel(dataset.dict().batchSize(), counters);
}

}  // namespace

const Format kTorchRlFormat{
    "TorchRL buffer",
    [](const Candidate& candidate) { return storageFolder(DiskTree(candidate.path)).has_value(); },
    readCheckpoint,
};

}  // namespace tdscope
