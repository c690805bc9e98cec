#include "core/formats/memmap/memmap_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "core/base/parallel.h"
#include "core/dict/node_index.h"
#include "core/formats/link_guard.h"
#include "core/formats/memmap/annotations.h"
#include "core/formats/memmap/memmap_leaf.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/memmap/memmap_survey.h"
#include "core/formats/memmap/saved_index.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/pickle_summary.h"

namespace tdscope {
namespace {

/// Chooses between a key's encoded and raw file names, since nothing records which the writer used.
class FileNamer {
 public:
  FileNamer(const FileTree& tree, const std::string& folder, const Json::Object& members)
      : m_tree(tree), m_folder(folder) {
    for (const Json::Member& member : members) {
      if (member.first.find('%') != std::string::npos) m_keysWithPercent.insert(member.first);
    }
  }

  /// The path, less `suffix`.
  [[nodiscard]] std::string stemOf(const std::string& key, const std::string& suffix) const {
    const auto exists = [&](const std::string& name) {
      return m_tree.status(joinPath(m_folder, name + suffix)).has_value();
    };
    const std::string encoded = encodeKey(key);
    const bool isSafe = suffix.empty() ? isSafeFileName(key) : isSafeFileStem(key);
    if (encoded == key || !isSafe || !exists(key)) return joinPath(m_folder, encoded);
    // With raw names, the file that looks like this key's encoded one may be another key's own.
    const bool takenByRawKey = m_keysWithPercent.contains(encoded) && !exists(encodeKey(encoded));
    if (exists(encoded) && !takenByRawKey) return joinPath(m_folder, encoded);
    return m_folder.empty() ? key : m_folder + "/" + key;  // the slash stays even before an empty key
  }

 private:
  const FileTree& m_tree;
  const std::string& m_folder;
  std::unordered_set<std::string> m_keysWithPercent;
};

class FolderReader {
 public:
  FolderReader(const FileTree& tree, Dataset& dataset, const Job& job) : m_tree(tree), m_dataset(dataset), m_job(job) {}

  Node read(const std::string& folder) {
    m_job.checkpoint();
    return m_guard.visit(m_tree, folder, [&] {
      const std::string metaPath = joinPath(folder, kMetaFile);
      const Json meta = m_tree.readObject(metaPath);
      try {
        return readByClass(folder, meta);
      } catch (const Error& error) {
        throw error.inFile(m_tree.describe(metaPath));
      }
    });
  }

 private:
  Node readChild(const std::string& folder) {
    return readOrDamaged(m_tree.describe(folder), [&] { return read(folder); });
  }

  Node readByClass(const std::string& folder, const Json& meta) {
    const auto* typeText = meta.get<std::string>("_type");
    const std::string_view path = typeText != nullptr ? classPath(*typeText) : "TensorDict";
    const std::string_view name = tensordictClassName(path);
    if (name == "TensorDict") return readDict(folder, meta);
    if (name == "NonTensorData") return readSharedData(folder, meta);
    const auto noteClass = [&] {
      m_dataset.unshown.push_back({{}, "classes", fmt::format("{} of {}", path, m_tree.describe(folder))});
    };
    if (name == "MetaData" || (meta.find("_is_non_tensor") != nullptr && name != "NonTensorStack")) {
      noteClass();
      return readSharedData(folder, meta);
    }
    if (name == "NonTensorStack" && meta.find("data") != nullptr) return readRowData(folder, meta);
    if (m_tree.has(joinPath(folder, kClassFolder), FileType::Folder)) return readTensorclass(folder, meta, path);
    if (meta.find("stack_dim") != nullptr) return readStack(folder, meta);
    if (m_tree.has(joinPath(folder, "_source"), FileType::Folder)) {
      noteClass();
      Node source = read(joinPath(folder, "_source"));
      if (const Json* index = meta.find("index"); index != nullptr && source.as<TensorDict>() != nullptr)
        return indexNode(source, savedIndex(*index));
      m_dataset.notes.push_back(fmt::format("{} is a saved view ({}); its values are shown in the shape of its source",
                                            m_tree.describe(folder), shortClassName(path)));
      return source;
    }
    if (meta.find("shape") != nullptr) {  // a subclass of TensorDict
      noteClass();
      return readDict(folder, meta);
    }
    throw Error(ErrorKind::Format,
                fmt::format("names the class '{}', but the folder {} is missing", path, kClassFolder));
  }

  TensorDict readDict(const std::string& folder, const Json& meta) {
    DictTraits traits{shapeFromJson(meta.find("shape"), "batch size (\"shape\")")};
    if (const auto* device = meta.get<std::string>("device"); device != nullptr && *device != "None")
      traits.device = *device;
    const Json::Object& members = *meta.as<Json::Object>();
    const FileNamer namer(m_tree, folder, members);
    std::vector<std::optional<Node>> leaves = readLeaves(folder, members, namer);

    TensorDict dict(std::move(traits));
    dict.reserve(
        static_cast<std::size_t>(std::ranges::count_if(leaves, [](const auto& leaf) { return leaf.has_value(); })));
    for (std::size_t i = 0; i < members.size(); ++i) {
      const auto& [key, entry] = members[i];
      if (leaves[i]) {
        dict.adopt(key, std::move(*leaves[i]));
      } else if (isSubfolderEntry(entry)) {
        dict.adopt(key,
                   readOrDamaged(m_tree.describe(folder), [&, &name = key] { return read(namer.stemOf(name, "")); }));
      }
    }
    if (!listsSubfolders(members)) addUnlistedSubfolders(dict, folder);
    return withAnnotations(dict, meta);
  }

  /// In parallel, since each leaf costs a call to the file system.
  [[nodiscard]] std::vector<std::optional<Node>> readLeaves(const std::string& folder, const Json::Object& members,
                                                            const FileNamer& namer) const {
    constexpr std::size_t kBatch = 256;
    const std::string metaFile = m_tree.describe(joinPath(folder, kMetaFile));
    std::vector<std::optional<Node>> leaves(members.size());
    parallelFor((members.size() + kBatch - 1) / kBatch, [&](std::size_t batch) {
      m_job.checkpoint();
      for (std::size_t i = batch * kBatch; i < std::min(members.size(), (batch + 1) * kBatch); ++i) {
        const auto& [key, entry] = members[i];
        if (isSubfolderEntry(entry) || !isLeafEntry(entry)) continue;
        leaves[i] = readOrDamaged(metaFile, [&, &name = key, &described = entry] {
          try {
            return readMemmapLeaf(m_tree, namer.stemOf(name, kLeafSuffix), described);
          } catch (const Error& error) {
            throw error.atKey(formatKey({name}));
          }
        });
      }
    });
    return leaves;
  }

  /// Release 0.3 did not list its sub-dicts.
  void addUnlistedSubfolders(TensorDict& dict, const std::string& folder) {
    for (const std::string& name : m_tree.list(folder)) {
      if (name.ends_with(kLeafSuffix) || dict.child(name) != nullptr) continue;
      const std::string path = joinPath(folder, name);
      try {
        if (!m_tree.has(joinPath(path, kMetaFile))) continue;
      } catch (const Error& error) {
        dict.adopt(name, Damaged{error.what()});
        continue;
      }
      dict.adopt(name, readChild(path));
    }
  }

  TensorDict readStack(const std::string& folder, const Json& meta) {
    const auto stackDim = meta.wholeNumber("stack_dim");
    if (!stackDim) throw Error(ErrorKind::Format, "stack_dim should be a number");
    const auto stated = meta.wholeNumber("len");
    std::vector<Node> members;
    for (std::int64_t i = 0; !stated || i < *stated; ++i) {
      const std::string path = joinPath(folder, std::to_string(i));
      const bool exists = m_tree.status(path).has_value();
      if (exists || stated) members.push_back(readChild(path));  // one that is stated but missing is damaged
      if (!exists) break;
    }
    return withAnnotations(stackOfSoundMembers(std::move(members), *stackDim, m_tree.describe(folder)), meta);
  }

  TensorDict readTensorclass(const std::string& folder, const Json& meta, std::string_view className) {
    const Node inner = read(joinPath(folder, kClassFolder));
    const auto* tensors = inner.as<TensorDict>();
    if (tensors == nullptr) throw Error(ErrorKind::Format, fmt::format("{} holds no dict", kClassFolder));
    DictTraits traits = tensors->traits();
    traits.className = className;
    TensorDict dict(std::move(traits));
    for (const auto& [name, node] : tensors->entries()) dict.adopt(name, node);
    if (dict.isStack()) return dict;
    for (const auto& [name, field] : *meta.as<Json::Object>()) {
      if (name != "_type" && dict.child(name) == nullptr) dict.adopt(name, Value(field, DataRole::ClassField));
    }
    if (const std::string path = joinPath(folder, kPickledFieldsFile); m_tree.has(path)) {
      dict.adopt(kPickledFieldsFile, pickled(path, DataRole::ClassField));
    }
    return dict;
  }

  [[nodiscard]] Node readSharedData(const std::string& folder, const Json& meta) const {
    if (const Json* data = meta.find("data")) return Value(*data);
    return pickled(joinPath(folder, kPickledFieldsFile), DataRole::Shared);
  }

  [[nodiscard]] Node readRowData(const std::string& folder, const Json& meta) const {
    if (meta.get<std::string>("data") == nullptr) return Value(*meta.find("data"), DataRole::PerRow);
    return pickled(joinPath(folder, kPickledRowsFile), DataRole::PerRow);
  }

  [[nodiscard]] Opaque pickled(const std::string& path, DataRole role) const {
    return opaquePickle(m_tree.open(path), role);
  }

  const FileTree& m_tree;
  Dataset& m_dataset;
  const Job& m_job;
  LinkGuard m_guard;
};

}  // namespace

TensorDict readMemmapFolder(const FileTree& tree, const std::string& folder, Dataset& dataset, const Job& job) {
  const SurveyingTree surveying(tree, folder, job);
  Node root = FolderReader(surveying, dataset, job).read(folder);
  if (const auto* dict = root.as<TensorDict>()) return *dict;
  TensorDict holder;  // the folder of one non-tensor entry
  holder.adopt("data", std::move(root));
  return holder;
}

}  // namespace tdscope
