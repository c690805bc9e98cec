#include "core/formats/memmap/memmap_layout.h"

#include <fmt/format.h>

#include <climits>
#include <unordered_set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/walk.h"
#include "core/formats/fitting.h"
#include "core/formats/memmap/annotations.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/torchrl/torchrl_rows.h"
#include "core/io/file_tree.h"

namespace tdscope {
namespace {

constexpr std::string_view kDictClass = "tensordict._td.TensorDict";
constexpr std::string_view kStackClass = "tensordict._lazy.LazyStackedTensorDict";
constexpr std::string_view kSharedDataClass = "tensordict.tensorclass.NonTensorData";
constexpr std::string_view kRowDataClass = "tensordict.tensorclass.NonTensorStack";

std::string typeText(std::string_view className) { return fmt::format("<class '{}'>", className); }

std::optional<DataRole> roleOf(const Node& node) {
  if (const auto* value = node.as<Value>()) return value->role;
  if (const auto* opaque = node.as<Opaque>()) return opaque->role;
  return std::nullopt;
}

class Planner {
 public:
  explicit Planner(FileNames names) : m_names(names) {}

  MemmapLayout take() { return std::move(m_layout); }

  /// Returns the name of the class that Python will make of the folder.
  std::string_view addDict(const TensorDict& dict, const std::string& path, const Key& key) {
    const std::string& className = dict.traits().className;
    if (className.empty()) return addTensors(dict, path, key, false);
    const std::size_t folder = addFolder(path);
    Json meta = Json::Object{{"_type", typeText(className)}};
    for (const auto& [name, node] : dict.entries()) {
      if (roleOf(node) != DataRole::ClassField || isOmitted(node, childKey(key, name))) continue;
      if (const auto* value = node.as<Value>()) {
        meta.add(name, *value->json);
      } else {
        addFile(folder, {kPickledFieldsFile, wholeFile(node.as<Opaque>()->pickle), true}, key);
      }
    }
    addFile(folder, {kMetaFile, tensorOfJson(meta), true}, key);
    addTensors(dict, joinPath(path, kClassFolder), key, true);
    return className;
  }

  void addFile(std::size_t folder, LaidOutFile file, const Key& key) {
    claim(joinPath(m_layout.folders[folder].path, file.name), file.name, key);
    m_layout.folders[folder].files.push_back(std::move(file));
  }

 private:
  std::size_t addFolder(const std::string& path) {
    m_layout.folders.push_back({path, {}});
    return m_layout.folders.size() - 1;
  }

  void claim(const std::string& path, const std::string& name, const Key& key) {
    const auto refuse = [&](const std::string& cause) { return Error(ErrorKind::Refused, cause, {}, formatKey(key)); };
    if (name.size() > NAME_MAX) throw refuse(fmt::format("the key makes a file name longer than {} bytes", NAME_MAX));
    if (!m_paths.insert(path).second) throw refuse(fmt::format("two entries would both need the name '{}'", path));
  }

  bool isOmitted(const Node& node, const Key& key) {
    const auto* opaque = node.as<Opaque>();
    if (node.as<Damaged>() == nullptr && (opaque == nullptr || opaque->pickle)) return false;
    m_layout.losses.push_back(entryLeftOut(key, node, "a memmap folder"));
    return true;
  }

  std::string_view addTensors(const TensorDict& dict, const std::string& path, const Key& key, bool fieldsAreWritten) {
    const std::size_t folder = addFolder(path);
    if (dict.isStack()) return addStack(dict, folder, key);
    // Readers try a key's encoded name first, so no other key may take that name raw.
    std::unordered_set<std::string> encodedNames;
    for (const Entry& entry : dict.entries()) {
      if (std::string encoded = encodeKey(entry.name); encoded != entry.name) encodedNames.insert(std::move(encoded));
    }
    Json meta = Json::Object();
    for (const auto& [name, node] : dict.entries()) {
      const Key here = childKey(key, name);
      if ((fieldsAreWritten && roleOf(node) == DataRole::ClassField) || isOmitted(node, here)) continue;
      if (name == "shape" || name == "device" || name == "_type") {
        // Most saved arguments have a device, which one may well do without.
        if (totalsOf(node).leaves == 0) {
          m_layout.losses.push_back({here, LossKind::Data, "entries whose names meta.json uses itself"});
          continue;
        }
        throw Error(ErrorKind::Refused, "meta.json uses this name itself, so the entry would be lost; leave it out", {},
                    formatKey(here));
      }
      if (!isUtf8(name))
        throw Error(ErrorKind::Refused,
                    "the name '" + name + "' is not UTF-8, so meta.json cannot hold it; leave it out");
      // Python cannot form the name of a jagged leaf's second file from an empty stem.
      const bool isRaw = m_names == FileNames::RawWherePossible && isAcceptedRaw(name, node.as<Tensor>() == nullptr) &&
                         !encodedNames.contains(name);
      const std::string stem = isRaw ? name : encodeKey(name);
      if (stem != name) m_layout.encodedKeys.push_back(here);
      meta.add(name,
               node.values() != nullptr ? addLeaf(node, folder, stem, here) : addSubfolder(node, path, stem, here));
    }
    // The bytes are in host files whatever the dict was labelled, and another label would make Python copy them on
    // load.
    meta.add("shape", dict.batchSize()).add("device", "cpu").add("_type", typeText(kDictClass));
    addAnnotations(meta, dict);
    addFile(folder, {kMetaFile, tensorOfJson(meta), true}, key);
    return kDictClass;
  }

  std::string_view addStack(const TensorDict& stack, std::size_t folder, const Key& key) {
    const std::size_t stackDim = *stack.traits().stackDim;
    Json meta = Json::Object{{"_type", typeText(kStackClass)}, {"stack_dim", stackDim}};
    addAnnotations(meta, stack);
    addFile(folder, {kMetaFile, tensorOfJson(meta), true}, key);
    Shape memberBatch = stack.batchSize();
    memberBatch.erase(memberBatch.begin() + static_cast<std::ptrdiff_t>(stackDim));
    for (const auto& [name, node] : stack.entries()) {
      // A gap would end the stack, so an empty member stands in for a damaged one.
      const Key here = childKey(key, name);
      const TensorDict member = isOmitted(node, here) ? TensorDict({memberBatch}) : *node.as<TensorDict>();
      addDict(member, joinPath(m_layout.folders[folder].path, name), here);
    }
    return kStackClass;
  }

  Json addLeaf(const Node& node, std::size_t folder, const std::string& stem, const Key& key) {
    const Tensor& values = *node.values();
    const auto* jagged = node.as<Jagged>();
    const Shape shape =
        jagged != nullptr ? Shape{jagged->count(), static_cast<std::int64_t>(jagged->componentRank())} : values.shape();
    if (jagged != nullptr) {
      addFile(
          folder,
          {stem + kShapesSuffix, Tensor::copyOf(std::as_bytes(std::span(jagged->sizes())), DType::Int64, shape), true},
          key);
    }
    // Even a leaf with no elements gets a file, since releases before 0.14 skip an entry that has none.
    addFile(folder, {stem + kLeafSuffix, values, false}, key);
    return Json::Object{{"device", "cpu"},
                        {"shape", shape},
                        {"dtype", fmt::format("torch.{}", dtypeName(values.dtype()))},
                        {"is_nested", jagged != nullptr}};
  }

  Json addSubfolder(const Node& node, const std::string& parent, const std::string& name, const Key& key) {
    const std::string path = joinPath(parent, name);
    claim(path, name, key);
    const auto* dict = node.as<TensorDict>();
    return Json::Object{
        {"type", shortClassName(dict != nullptr ? addDict(*dict, path, key) : addData(node, path, key))}};
  }

  std::string_view addData(const Node& node, const std::string& path, const Key& key) {
    const std::size_t folder = addFolder(path);
    const bool perRow = roleOf(node) == DataRole::PerRow;
    const std::string_view className = perRow ? kRowDataClass : kSharedDataClass;
    Json meta = Json::Object{{"_type", typeText(className)}};
    if (const auto* value = node.as<Value>()) {
      meta.add("data", *value->json);
    } else {
      addFile(folder, {perRow ? kPickledRowsFile : kPickledFieldsFile, wholeFile(node.as<Opaque>()->pickle), true},
              key);
      if (perRow) meta.add("data", kPickledRowsFile);
    }
    if (perRow) {
      meta.add("stack_dim", 0).add("device", {});
    } else {
      meta.add("_metadata", {});
    }
    addFile(folder, {kMetaFile, tensorOfJson(meta), true}, key);
    return className;
  }

  FileNames m_names;
  MemmapLayout m_layout;
  std::unordered_set<std::string> m_paths;
};

}  // namespace

MemmapLayout layOutMemmap(const TensorDict& dict, const RowModel& rows, FileNames names) {
  Planner planner(names);
  planner.addDict(dict, "", {});
  // What is only guessed is not recorded, so whoever opens the copy is told the same.
  if (rows.recordedLength || (rows.filledRows && !rows.isEstimated))
    planner.addFile(0, {kStorageMetadataFile, tensorOfJson(storageMetadata(dict.batchSize(), rows)), true}, {});
  MemmapLayout layout = planner.take();
  noteLabels(dict, layout.losses);
  noteBytesInText(dict, layout.losses);
  return layout;
}

}  // namespace tdscope
