#include "core/formats/torchrl/components.h"

#include <algorithm>
#include <array>

#include "core/formats/link_guard.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/memmap/memmap_reader.h"
#include "core/formats/metadata.h"

namespace tdscope {
namespace {

constexpr const char* kSchemaFile = "state.json";
constexpr std::array kPayloads{"state", "state.tdz", "state.tdc"};

/// The tensors are saved under numbers, and the schema is the state dict with those numbers in their place.
Node withSavedNames(const Json& schema, const Node& tensors, const std::string& label) {
  const auto* kind = schema.get<std::string>("kind");
  if (kind == nullptr) throw Error(ErrorKind::Format, "an item has no kind");
  if (const auto* key = schema.get<std::string>("key")) {
    const Node* found = tensors.find({*key});
    if (found == nullptr) throw Error(ErrorKind::Format, "names the tensor '" + *key + "', which was not saved");
    return *found;
  }
  const auto* items = schema.get<Json::Array>("items");
  if (items == nullptr) return Value(schema.find("value") != nullptr ? *schema.find("value") : schema);
  if (*kind == "torch_size" || *kind == "range") return Value(*items);
  TensorDict dict;
  for (const Json& item : *items) {
    const auto* pair = item.as<Json::Array>();
    std::string name = std::to_string(dict.entries().size());
    if (pair != nullptr) {
      if (pair->size() != 2) throw Error(ErrorKind::Format, "an item of a dict should be a key and a value");
      const Json& key = pair->front().find("value") != nullptr ? *pair->front().find("value") : pair->front();
      const std::string text = key.as<std::string>() != nullptr ? *key.as<std::string>() : key.dump();
      name = dict.placeOf(text) ? text + " #" + name : text;
    }
    dict.adopt(name, readOrDamaged(
                         label, [&] { return withSavedNames(pair != nullptr ? pair->back() : item, tensors, label); }));
  }
  return dict;
}

class ComponentReader {
 public:
  ComponentReader(const FileTree& tree, const Candidate& checkpoint, Dataset& dataset, const Job& job)
      : m_tree(tree), m_checkpoint(checkpoint), m_dataset(dataset), m_job(job) {}

  /// Empty for a file of no known format.
  std::optional<Node> read(const std::string& path, const Key& key) {
    m_job.checkpoint();
    if (m_tree.has(path, FileType::Folder)) return m_guard.visit(m_tree, path, [&] { return readFolder(path, key); });
    try {
      if (path.ends_with(".json")) return Value(Json::parse(m_tree.read(path)));
      const Candidate file = m_checkpoint.inner(m_tree.open(path), m_tree.describe(path));
      if (const Format* format = formatOf(file)) return readInnerFile(*format, file, key, m_dataset, m_job);
    } catch (const Error& error) {
      throw error.inFile(m_tree.describe(path));
    }
    m_dataset.unshown.push_back({{}, "the checkpoint's other parts", path, true});
    return std::nullopt;
  }

  Node readFolder(const std::string& folder, const Key& key) {
    if (m_tree.has(joinPath(folder, kMetaFile))) return readMemmapFolder(m_tree, folder, m_dataset, m_job);
    if (holdsStateDict(m_tree, folder)) return readStateDict(folder, key);
    const std::vector<std::string> names = m_tree.list(folder);
    // The adapters call their one file by these names, which say nothing.
    if (names.size() == 1 && (names.front() == "state.pt" || names.front() == "value.json"))
      return read(joinPath(folder, names.front()), key).value_or(TensorDict());
    TensorDict files;
    for (const std::string& name : names) {
      try {
        if (auto node = read(joinPath(folder, name), childKey(key, name))) files.adopt(name, std::move(*node));
      } catch (const Error& error) {
        files.adopt(name, Damaged{error.what()});
      }
    }
    return files;
  }

 private:
  Node readStateDict(const std::string& folder, const Key& key) {
    const auto* payload =
        std::ranges::find_if(kPayloads, [&](auto name) { return m_tree.status(joinPath(folder, name)).has_value(); });
    const std::string path = joinPath(folder, payload != kPayloads.end() ? *payload : kPayloads.front());
    const Node tensors = readOrDamaged(m_tree.describe(path), [&] { return read(path, key).value_or(TensorDict()); });
    const std::string label = m_tree.describe(joinPath(folder, kSchemaFile));
    try {
      return withSavedNames(m_tree.readObject(joinPath(folder, kSchemaFile)), tensors, label);
    } catch (const Error& error) {
      TensorDict unnamed;
      unnamed.adopt(kSchemaFile, Damaged{error.inFile(label).what()});
      unnamed.adopt("state", tensors);
      return unnamed;
    }
  }

  const FileTree& m_tree;
  const Candidate& m_checkpoint;
  Dataset& m_dataset;
  const Job& m_job;
  LinkGuard m_guard;
};

}  // namespace

bool holdsStateDict(const FileTree& tree, const std::string& folder) {
  return tree.has(joinPath(folder, kSchemaFile)) &&
         (tree.has(joinPath(folder, joinPath(kPayloads[0], kMetaFile))) || tree.has(joinPath(folder, kPayloads[1])) ||
          tree.has(joinPath(folder, kPayloads[2])));
}

Node readComponent(const FileTree& tree, const std::string& folder, const Candidate& checkpoint, const Key& key,
                   Dataset& dataset, const Job& job) {
  return ComponentReader(tree, checkpoint, dataset, job).readFolder(folder, key);
}

}  // namespace tdscope
