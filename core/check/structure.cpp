// What can be judged of a dataset without reading its values.

#include <fmt/format.h>

#include <map>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/check/check.h"
#include "core/dict/walk.h"
#include "core/formats/memmap/stray_files.h"

namespace tdscope {
namespace {

void checkBatchSize(const Key& key, const TensorDict& dict, Problems& problems) {
  for (const Entry& entry : dict.entries()) {
    if (entry.node.fitsBatch(dict.batchSize())) continue;
    problems.push_back({childKey(key, entry.name), Severity::Error,
                        fmt::format("shape {} does not start with the batch size {}", formatShape(*entry.node.shape()),
                                    formatShape(dict.batchSize()))});
  }
}

/// With no batch size nothing says that the leaves must agree, but one that nearly does is likely a slip.
void noteOddLengths(const Key& key, const TensorDict& dict, Problems& problems) {
  const auto rowsOf = [](const Entry& entry) {
    const auto* tensor = entry.node.as<Tensor>();
    return tensor != nullptr && tensor->rank() > 0 ? tensor->size(0) : 0;
  };
  std::map<std::int64_t, std::int64_t> leavesByRows;
  for (const Entry& entry : dict.entries()) ++leavesByRows[rowsOf(entry)];
  leavesByRows.erase(0);
  const auto most = std::ranges::max_element(leavesByRows, {}, [](const auto& each) { return each.second; });
  constexpr std::int64_t kFewestRows = 10;
  if (most == leavesByRows.end() || most->second < 2 || most->first < kFewestRows) return;
  for (const Entry& entry : dict.entries()) {
    const std::int64_t gap = std::abs(rowsOf(entry) - most->first);
    if (gap == 0 || gap > std::max<std::int64_t>(1, most->first / 100)) continue;
    problems.push_back({childKey(key, entry.name), Severity::Note,
                        fmt::format("has {} rows, but {} other leaves have {}", formatCount(rowsOf(entry)),
                                    formatCount(most->second), formatCount(most->first))});
  }
}

void noteOvercommit(const Dataset& dataset, Problems& problems) {
  std::map<std::string, std::int64_t> holesByFile;
  for (const Leaf& leaf : leavesOf(dataset.root)) {
    const Storage storage = leaf.values.storage();
    if (storage.fileBytes > storage.fileAllocatedBytes)
      holesByFile[storage.file] = storage.fileBytes - storage.fileAllocatedBytes;
  }
  if (holesByFile.empty()) return;
  std::int64_t holes = 0;
  for (const auto& [file, bytes] : holesByFile) holes = saturatingAdd(holes, bytes);
  if (const Headroom room = diskHeadroom(holesByFile.begin()->first); holes > room.bytes) {
    problems.push_back({{},
                        Severity::Note,
                        fmt::format("its sparse files have {} yet to be written, but their disk has {} free; a program "
                                    "that fills them through a mapping will crash with a bus error",
                                    formatBytes(holes), formatBytes(room.bytes))});
  }
}

void noteWhatIsNotRead(const Dataset& dataset, Problems& problems) {
  bool showsValues = false;
  bool hidesValues = false;
  forEachNode(dataset.root, {}, [&](const Key& key, const Node& node) {
    showsValues = showsValues || node.values() != nullptr || node.as<Value>() != nullptr;
    const auto* opaque = node.as<Opaque>();
    if (opaque == nullptr) return;
    hidesValues = true;
    problems.push_back(
        {key, opaque->holdsTensorData ? Severity::Warning : Severity::Note,
         (opaque->holdsTensorData ? "its tensor data was not read: " : "was not read: ") + opaque->description});
  });
  if (dataset.dict().entries().empty()) problems.push_back({{}, Severity::Warning, "it holds no entry at all"});
  if (hidesValues && !showsValues)
    problems.push_back({{}, Severity::Warning, "no entry could be read, so nothing was checked"});
  for (const std::string& line : describeUnreadContent(dataset))
    problems.push_back({{}, Severity::Note, "not read: " + line});
}

}  // namespace

void checkStructure(const Dataset& dataset, Problems& problems) {
  for (const std::string& note : dataset.notes) problems.push_back({{}, Severity::Note, note});
  for (const std::string& guess : describeGuesses(dataset.rows, dataset.options.rowChoice))
    problems.push_back({{}, Severity::Note, guess});
  forEachNode(dataset.root, {}, [&](const Key& key, const Node& node) {
    if (const auto* damaged = node.as<Damaged>()) problems.push_back({key, Severity::Error, damaged->error});
    const auto* dict = node.as<TensorDict>();
    if (dict == nullptr || dict->isStack()) return;
    checkBatchSize(key, *dict, problems);
    if (dict->batchSize().empty()) noteOddLengths(key, *dict, problems);
  });
  noteWhatIsNotRead(dataset, problems);
  if (const auto& device = dataset.dict().device(); device && device->starts_with("cuda"))
    problems.push_back({{}, Severity::Note, "its device is stored as " + *device + ", though its leaves are files"});
  for (const std::string& path : findStrayFiles(dataset).leaves)
    problems.push_back(
        {{}, Severity::Warning, path + " is not in the metadata; an earlier, larger dataset may have left it"});
  noteOvercommit(dataset, problems);
}

}  // namespace tdscope
