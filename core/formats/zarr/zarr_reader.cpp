#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/formats/arrays/elements.h"
#include "core/formats/format.h"
#include "core/formats/grouping.h"
#include "core/formats/link_guard.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/pickle_files.h"
#include "core/formats/pickle/pickle_summary.h"
#include "core/formats/writer.h"
#include "core/formats/zarr/zarr_chunks.h"
#include "core/tensor/sources/derived.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

constexpr std::array kZarrNodeFiles{kZarrMetadataFile, ".zarray", ".zgroup"};

/// The name of the metadata file in a folder; null if there is none.
const char* zarrFileIn(const FileTree& tree, const std::string& folder) {
  const auto* found =
      std::ranges::find_if(kZarrNodeFiles, [&](const char* name) { return tree.has(joinPath(folder, name)); });
  return found != kZarrNodeFiles.end() ? *found : nullptr;
}

/// Removes the attribute, and returns it; null if it is absent.
Json takeAttribute(Json::Object& attributes, std::string_view name) {
  const auto found = std::ranges::find(attributes, name, &Json::Member::first);
  if (found == attributes.end()) return {};
  Json value = std::move(found->second);
  attributes.erase(found);
  return value;
}

class ZarrReader {
 public:
  ZarrReader(std::shared_ptr<const FileTree> tree, const Candidate& candidate, Dataset& dataset, const Job& job)
      : m_tree(std::move(tree)), m_candidate(candidate), m_dataset(dataset), m_job(job) {}

  Node read(const std::string& folder, const std::string& metadataFile, const Key& key) {
    m_job.checkpoint();
    const std::string path = joinPath(folder, metadataFile);
    const Json metadata = m_tree->readObject(path);
    const bool isVersion3 = metadataFile == kZarrMetadataFile;
    try {
      if (metadata.wholeNumber("zarr_format") != (isVersion3 ? 3 : 2))
        throw Error(metadata.wholeNumber("zarr_format") > 3 ? ErrorKind::Unsupported : ErrorKind::Format,
                    "is not of Zarr version 2 or 3");
      Json::Object attributes = attributesIn(folder, metadata, isVersion3);
      const auto* type = metadata.get<std::string>("node_type");
      if (isVersion3 ? type != nullptr && *type == "group" : metadataFile == ".zgroup") {
        const Json batch = takeAttribute(attributes, kZarrBatchAttribute);
        return m_guard.visit(*m_tree, folder, [&] { return readGroup(folder, batch, key); })
            .withAttributes(attributesFrom(std::move(attributes)));
      }
      const Json encoding = takeAttribute(attributes, kZarrDataAttribute);
      if (const Json* names = metadata.find("dimension_names"); !namesFromJson(names).empty())
        attributes.emplace_back("dimension_names", *names);
      const Node values = readOrDamaged(m_tree->describe(path), [&] {
        const Node array = readZarrValues(
            m_tree, folder, isVersion3 ? ZarrArray::ofVersion3(metadata) : ZarrArray::ofVersion2(metadata), m_job);
        return encoding.isNull() ? array : decodeData(array, encoding, m_tree->describe(folder));
      });
      return values.withAttributes(attributesFrom(std::move(attributes)));
    } catch (const Error& error) {
      throw error.inFile(m_tree->describe(path));
    }
  }

 private:
  Json::Object attributesIn(const std::string& folder, const Json& metadata, bool isVersion3) {
    if (const auto* own = metadata.get<Json::Object>("attributes"); own != nullptr && isVersion3) return *own;
    const std::string path = joinPath(folder, ".zattrs");
    try {
      if (!isVersion3 && m_tree->has(path)) return *m_tree->readObject(path).as<Json::Object>();
    } catch (const Error& error) {
      m_dataset.unshown.push_back({{}, "attributes that cannot be read", error.what(), true});
    }
    return {};
  }

  TensorDict readGroup(const std::string& folder, const Json& batch, const Key& key) {
    std::vector<Entry> entries;
    for (const std::string& name : m_tree->list(folder)) {
      const std::string path = joinPath(folder, name);
      bool isEntry = true;
      Node node = readOrDamaged(m_tree->describe(path), [&]() -> Node {
        const bool isFolder = m_tree->has(path, FileType::Folder);
        if (const char* file = isFolder ? zarrFileIn(*m_tree, path) : nullptr)
          return read(path, file, childKey(key, name));
        isEntry = false;
        if (isFolder && !name.starts_with('.'))
          m_dataset.unshown.push_back({{}, "folders with no Zarr metadata", path, true});
        return TensorDict();
      });
      if (isEntry) entries.push_back({name, std::move(node)});
    }
    sortNumberedNames(entries);
    if (batch.get<Json::Array>("batch_size") == nullptr) return groupOf(entries);
    TensorDict dict(DictTraits{.batchSize = shapeFromJson(batch.find("batch_size"), "batch size"),
                               .names = namesFromJson(batch.find("names"))});
    for (const auto& [name, node] : entries) {
      const auto* value = node.as<Value>();
      dict.adopt(name, value != nullptr && value->role == DataRole::PerRow ? withRows(node, dict.batchSize()) : node);
    }
    return dict;
  }

  /// tensordict keeps non-tensor data as the bytes of its JSON, or of its pickle.
  [[nodiscard]] Node decodeData(const Node& array, const Json& encoding, const std::string& label) const {
    const auto* tensor = array.as<Tensor>();
    if (tensor == nullptr || tensor->dtype() != DType::UInt8)
      throw Error(ErrorKind::Format, "non-tensor data should be stored as uint8");
    if (tensor->byteSize() > kMaxMetadataBytes)
      throw Error(ErrorKind::Refused,
                  "is past the limit of " + formatBytes(kMaxMetadataBytes) + " for non-tensor data");
    const SourcePtr bytes = concatenated({*tensor}, DType::UInt8).source();
    if (const auto* name = encoding.get<std::string>("encoding"); name != nullptr && *name == "json") {
      return Value(Json::parse(readBytes(bytes, 0, bytes->byteSize())),
                   encoding.find("per_row") != nullptr ? DataRole::PerRow : DataRole::Shared);
    }
    // It has no batch dimensions, and so can only stand as one value.
    constexpr std::int64_t kMostNumbers = 1000;
    Dataset notes;
    if (auto value = jsonOf(readPickles(m_candidate.inner(bytes, label), notes, m_job), kMostNumbers)) {
      m_dataset.unshown.push_back({{}, "the classes of pickled non-tensor data", label});
      return Value(std::move(*value));
    }
    return opaquePickle(bytes, DataRole::Shared).withoutPickle();
  }

  std::shared_ptr<const FileTree> m_tree;
  const Candidate& m_candidate;
  Dataset& m_dataset;
  const Job& m_job;
  LinkGuard m_guard;
};

/// Groups are dicts. Their batch size is tensordict's, or else the leading sizes that all their entries share.
void readZarrStore(const std::shared_ptr<const FileTree>& tree, const Candidate& candidate, Dataset& dataset,
                   const Job& job) {
  const char* file = zarrFileIn(*tree, "");
  if (!tree->has(kZarrMetadataFile)) dataset.writer = &kZarr2Writer;
  setRoot(dataset, ZarrReader(tree, candidate, dataset, job).read("", file != nullptr ? file : kZarrMetadataFile, {}));
}

}  // namespace

const TreeFormat kZarrFormat{
    "Zarr store",
    [](const FileTree& tree) { return zarrFileIn(tree, "") != nullptr; },
    readZarrStore,
    [](std::string_view name) { return name == kZarrMetadataFile || name == ".zgroup" || name == ".zarray"; },
};

}  // namespace tdscope
