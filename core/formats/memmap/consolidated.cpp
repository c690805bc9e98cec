// What TensorDict.consolidate() writes: the data, then JSON, then the JSON's length.

#include "core/formats/memmap/consolidated.h"

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/formats/arrays/ragged.h"
#include "core/formats/format.h"
#include "core/formats/metadata.h"
#include "core/io/byte_cursor.h"
#include "core/io/file_tree.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

constexpr std::int64_t kTrailerBytes = 8;
constexpr std::string_view kRaggedValues = "<NJT_VALUES>";

/// Where the JSON is, if the file ends as a consolidated one does.
std::optional<Range> trailingJson(const SourcePtr& file) {
  if (!file || file->byteSize() < kTrailerBytes) return std::nullopt;
  const std::int64_t end = file->byteSize() - kTrailerBytes;
  const auto length = ByteCursor(readBytes(file, end, kTrailerBytes), "the trailer").number<std::int64_t>();
  if (length < 2 || length > end) return std::nullopt;
  const std::string start = readBytes(file, end - length, std::min(length, kKiB));
  const bool plausible =
      start.starts_with('{') && start.find("\"cls\"") != std::string::npos && readBytes(file, end - 1, 1) == "}";
  return plausible ? std::optional(Range{end - length, end}) : std::nullopt;
}

template <typename T>
const T& itemAs(const Json& list, std::size_t place) {
  const auto* items = list.as<Json::Array>();
  const T* item = items != nullptr && place < items->size() ? (*items)[place].as<T>() : nullptr;
  if (item == nullptr) throw Error(ErrorKind::Format, "a leaf should be [dtype, shape, start, stop, padding]");
  return *item;
}

class ConsolidatedReader {
 public:
  ConsolidatedReader(SourcePtr data, std::string label, std::vector<Unshown>& unshown)
      : m_data(std::move(data)), m_label(std::move(label)), m_unshown(unshown) {}

  [[nodiscard]] Node readLevel(const Json& level, const Key& key) const {
    checkNesting(key.size());
    const Json* about = level.find("cls_metadata");
    if (about == nullptr) throw Error(ErrorKind::Format, "a level has no cls_metadata");
    const auto readChild = [&](const std::string& name, const Json& child) {
      return readOrDamaged(m_label, [&] { return readLevel(child, childKey(key, name)); });
    };
    noteClass(level, key);
    if (const auto stackDim = about->wholeNumber("stack_dim")) {
      if (auto rows = readRows(level)) return Value(std::move(*rows), DataRole::PerRow);
      std::vector<Node> members;
      for (const auto& [name, member] : *level.as<Json::Object>()) {
        if (name == std::to_string(members.size())) members.push_back(readChild(name, member));
      }
      const auto* name = about->get<std::string>("stack_dim_name");
      return withStackName(stackOfSoundMembers(std::move(members), *stackDim, m_label), name != nullptr ? *name : "");
    }

    DictTraits traits{about->find("batch_size") != nullptr ? shapeFromJson(about->find("batch_size"), "batch size")
                                                           : Shape()};
    if (const auto* device = about->get<std::string>("device")) traits.device = *device;
    traits.names = namesFromJson(about->find("names"));
    TensorDict dict(std::move(traits));
    if (const Json* leaves = level.find("leaves"); leaves != nullptr && leaves->as<Json::Object>() != nullptr)
      addLeaves(dict, *leaves);
    if (const auto* values = level.get<Json::Object>("non_tensors")) {
      for (const auto& [name, entry] : *values) {
        const auto* parts = entry.as<Json::Array>();
        dict.adopt(name, Value(parts != nullptr && !parts->empty() ? parts->front() : entry));
      }
    }
    for (const auto& [name, member] : *level.as<Json::Object>()) {
      if (member.find("cls") != nullptr && name != "leaves" && name != "non_tensors")
        dict.adopt(name, readChild(name, member));
    }
    return dict;
  }

 private:
  void noteClass(const Json& level, const Key& key) const {
    const auto* className = level.get<std::string>("cls");
    if (className != nullptr && *className != "TensorDict" && *className != "LazyStackedTensorDict" &&
        *className != "NonTensorStack")
      m_unshown.push_back({key, "classes", *className});
  }

  /// A stack of non-tensor data, as nested lists. Each member is [value, batch size, device], or such a stack itself.
  [[nodiscard]] static std::optional<Json> readRows(const Json& level) {
    const auto* className = level.get<std::string>("cls");
    const auto* values = level.get<Json::Object>("non_tensors");
    const Json* about = level.find("cls_metadata");
    if (className == nullptr || *className != "NonTensorStack" || about == nullptr) return std::nullopt;
    std::map<std::string_view, const Json*> byName;
    for (const Json::Object* members : {level.as<Json::Object>(), values}) {
      for (std::size_t i = 0; members != nullptr && i < members->size(); ++i)
        byName[(*members)[i].first] = &(*members)[i].second;
    }
    std::vector<Json> members;
    for (auto found = byName.find("0"); found != byName.end(); found = byName.find(std::to_string(members.size()))) {
      const auto* parts = found->second->as<Json::Array>();
      auto rows = parts != nullptr && parts->size() > 1
                      ? repeatedOver(parts->front(), shapeFromJson(&(*parts)[1], "batch size"))
                      : readRows(*found->second);
      if (!rows) throw Error(ErrorKind::Format, "a stack of non-tensor data has a member that is no such data");
      members.push_back(std::move(*rows));
    }
    return stackedRows(std::move(members), about->wholeNumber("stack_dim").value_or(0));
  }

  [[nodiscard]] Node readLeafOrOpaque(const Json& entry) const {
    try {
      return readLeaf(entry);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Unsupported) throw;
      const std::int64_t start = itemAs<std::int64_t>(entry, 2);
      const std::int64_t stop = std::max(itemAs<std::int64_t>(entry, 3), start);
      return unreadTensorData(error.what(), itemAs<std::string>(entry, 0) + Json(itemAs<Json::Array>(entry, 1)).dump(),
                              sliceSource(m_data, start, stop - std::max<std::int64_t>(start, 0)));
    }
  }

  void addLeaves(TensorDict& dict, const Json& leaves) const {
    for (const Json::Member& leaf : *leaves.as<Json::Object>()) {
      if (leaf.first.starts_with(kRaggedValues)) {
        const std::string name = leaf.first.substr(kRaggedValues.size());
        dict.adopt(name, readOrDamaged(m_label, [&] { return readRagged(readLeaf(leaf.second), leaves, name); }));
      } else if (!leaf.first.starts_with("<NJT_")) {
        dict.adopt(leaf.first, readOrDamaged(m_label, [&] { return readLeafOrOpaque(leaf.second); }));
      }
    }
  }

  [[nodiscard]] Tensor readLeaf(const Json& entry) const {
    const Json shape = itemAs<Json::Array>(entry, 1);
    return tensorAt(m_data, itemAs<std::int64_t>(entry, 2), parseDType(itemAs<std::string>(entry, 0)),
                    shapeFromJson(&shape));
  }

  [[nodiscard]] Jagged readRagged(const Tensor& values, const Json& leaves, const std::string& name) const {
    constexpr std::size_t kRaggedDimPlace = 5;
    const Json* offsetsEntry = leaves.find("<NJT_OFFSETS>" + name);
    if (offsetsEntry == nullptr) throw Error(ErrorKind::Format, "a jagged leaf has no offsets");
    const Json* lengthsEntry = leaves.find("<NJT_LENGTHS>" + name);
    const bool statesDim =
        offsetsEntry->as<Json::Array>() != nullptr && offsetsEntry->as<Json::Array>()->size() > kRaggedDimPlace;
    return cutByOffsets(values, readLeaf(*offsetsEntry),
                        lengthsEntry != nullptr ? std::optional(readLeaf(*lengthsEntry)) : std::nullopt,
                        statesDim ? itemAs<std::int64_t>(*offsetsEntry, kRaggedDimPlace) : 1);
  }

  SourcePtr m_data;
  std::string m_label;
  std::vector<Unshown>& m_unshown;
};

void readConsolidated(const Candidate& candidate, Dataset& dataset, const Job& /*job*/) {
  const auto json = trailingJson(candidate.content);
  if (!json) throw Error(ErrorKind::Format, "does not end in consolidated metadata");
  if (json->size() > kMaxMetadataBytes)
    throw Error(ErrorKind::Refused, "its metadata is past the limit of " + formatBytes(kMaxMetadataBytes));
  setRoot(dataset, readConsolidatedLevel(sliceSource(candidate.content, 0, json->begin),
                                         Json::parse(readBytes(candidate.content, json->begin, json->size())),
                                         candidate.path, {}, dataset.unshown));
}

}  // namespace

Node readConsolidatedLevel(SourcePtr data, const Json& level, const std::string& label, const Key& key,
                           std::vector<Unshown>& unshown) {
  return ConsolidatedReader(std::move(data), label, unshown).readLevel(level, key);
}

const Format kConsolidatedFormat{"consolidated file",
                                 [](const Candidate& candidate) { return trailingJson(candidate.content).has_value(); },
                                 readConsolidated};

}  // namespace tdscope
