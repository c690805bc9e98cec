#include "core/formats/pickle/distributed_checkpoint.h"

#include <fmt/format.h>

#include <map>

#include "core/formats/codecs/decompressed_source.h"
#include "core/formats/format.h"
#include "core/formats/grouping.h"
#include "core/formats/memmap_names.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/pickled_data.h"
#include "core/tensor/chunks/tiles.h"
#include "core/tensor/source_views.h"

namespace tdscope {
namespace {

/// One torch.save archive within a rank's file.
struct SavedItem {
  SourcePtr bytes;
  std::string label;
  bool isCompressed = false;

  [[nodiscard]] Node read(const Key& key, Dataset& dataset) const {
    const SourcePtr archive =
        isCompressed ? measuredSource({bytes, Compression::Zstd, label, "compressed in its shard"}, 1024 * kGiB)
                     : bytes;
    const Candidate file = Candidate().inner(archive, label);
    const Format* format = formatOf(file);
    if (format == nullptr) throw Error(ErrorKind::Format, "holds no saved item where the metadata says", label);
    return readInnerFile(*format, file, key, dataset, {});
  }

  [[nodiscard]] Tensor readTensor() const {
    Dataset notes;
    const Node node = read({}, notes);
    node.throwIfDamaged();
    if (const auto* tensor = node.as<Tensor>()) return *tensor;
    throw Error(ErrorKind::Format, "holds something else where a shard should be", label);
  }
};

/// The entries by their nested keys. A dict is sorted once it is whole.
class Branch {
 public:
  /// Returns false if the key is taken, or leads through a leaf.
  bool put(std::span<const std::string> key, const Node& node) {
    if (m_leaf || (key.empty() && !m_order.empty())) return false;
    if (key.empty()) {
      m_leaf = node;
      return true;
    }
    auto& child = m_children[key.front()];
    if (!child) {
      child = std::make_unique<Branch>();
      m_order.push_back(key.front());
    }
    return child->put(key.subspan(1), node);
  }

  [[nodiscard]] Node finish() const {
    if (m_leaf) return *m_leaf;
    TensorDict dict;
    for (const std::string& name : m_order) dict.adopt(name, m_children.at(name)->finish());
    return withNumberedNamesSorted(dict);
  }

 private:
  std::optional<Node> m_leaf;
  std::map<std::string, std::unique_ptr<Branch>> m_children;
  std::vector<std::string> m_order;
};

class DistributedReader {
 public:
  DistributedReader(const FileTree& tree, const PickleObject& metadata, Dataset& dataset)
      : m_tree(tree), m_dataset(dataset) {
    for (const auto& [index, place] : requiredAttribute(metadata, "storage_data").entries) {
      const PickleObject* offset = attributeOf(index, "offset");
      const bool isPlaced = offset != nullptr && offset->kind != PickleObject::Kind::None;
      m_places[{requiredAttribute(*index, "fqn").text, isPlaced ? pickledShape(*offset) : Shape()}] = place;
    }
    if (const PickleObject* paths = attributeOf(&metadata, "planner_data")) {
      for (const auto& [name, path] : paths->entries) m_paths[name->text] = path;
    }
  }

  /// The key in the state dict that was saved, whose parts the name joins by dots.
  [[nodiscard]] Key keyOf(const std::string& name) const {
    const auto path = m_paths.find(name);
    if (path == m_paths.end() || path->second->items.empty() || path->second->items.size() > kMaxNesting) return {name};
    Key key;
    for (const PickleObject* part : path->second->items) key.push_back(keyName(*part));
    return key;
  }

  Node read(const std::string& name, const PickleObject& about) {
    const PickleObject* chunks = attributeOf(&about, "chunks");
    if (chunks == nullptr) return itemAt(name, {}).read(keyOf(name), m_dataset);
    const PickleObject& properties = requiredAttribute(about, "properties");
    const bool isPositional = properties.state != nullptr && properties.state->kind == PickleObject::Kind::Tuple;
    const DType dtype =
        parseDType((isPositional ? properties.state->at(0) : requiredAttribute(properties, "dtype")).text);
    std::vector<Tile> tiles;
    for (const PickleObject* chunk : chunks->items) {
      if (++m_shardCount > m_places.size() + Pickle::kMaxObjects)
        throw Error(ErrorKind::Refused, "lists far more shards than it places");
      Tile tile{pickledShape(requiredAttribute(*chunk, "offsets")), pickledShape(requiredAttribute(*chunk, "sizes"))};
      if (elementCount(tile.shape) == 0) continue;
      tile.open = [item = itemAt(name, tile.corner)] { return item.readTensor(); };
      tiles.push_back(std::move(tile));
    }
    const std::string note = fmt::format("joined from {} shards when read", tiles.size());
    return joinedTiles(dtype, pickledShape(requiredAttribute(about, "size")), std::move(tiles), std::nullopt, note);
  }

 private:
  SavedItem itemAt(const std::string& name, const Shape& corner) {
    const auto found = m_places.find({name, corner});
    if (found == m_places.end())
      throw Error(ErrorKind::Format, "does not say where the shard at " + formatShape(corner) + " is");
    const PickleObject& place = *found->second;
    const std::string& path = requiredAttribute(place, "relative_path").text;
    if (!isSafeFileName(path)) throw Error(ErrorKind::Refused, "names a shard outside its folder");
    SourcePtr& file = m_files[path];
    if (!file) file = m_tree.open(path);
    SavedItem item{nullptr, m_tree.describe(path)};
    try {
      item.bytes = sliceSource(file, requiredAttribute(place, "offset").toInteger(),
                               requiredAttribute(place, "length").toInteger());
    } catch (const Error& error) {
      throw error.inFile(item.label);
    }
    const PickleObject* transforms = attributeOf(&place, "transform_descriptors");
    for (std::size_t i = 0; transforms != nullptr && i < transforms->items.size(); ++i) {
      const std::string& transform = transforms->items[i]->text;
      if (!transform.starts_with("stream.zstd/") || std::exchange(item.isCompressed, true))
        throw Error(ErrorKind::Unsupported, "went through '" + transform + "', which tdscope cannot undo", item.label);
    }
    return item;
  }

  const FileTree& m_tree;
  Dataset& m_dataset;
  std::map<std::pair<std::string_view, Shape>, const PickleObject*> m_places;
  std::map<std::string_view, const PickleObject*> m_paths;
  std::map<std::string, SourcePtr> m_files;
  std::size_t m_shardCount = 0;
};

}  // namespace

bool isDistributedCheckpoint(const FileTree& tree) {
  if (!tree.has(kDistributedMetadataFile)) return false;
  const SourcePtr file = tree.open(kDistributedMetadataFile);
  return readBytes(file, 0, std::min<std::int64_t>(file->byteSize(), 128)).find("torch.distributed.") !=
         std::string::npos;
}

void readDistributedCheckpoint(const FileTree& tree, Dataset& dataset, const Job& job) {
  // Each shard takes some thirty objects, and a large run has half a million shards.
  constexpr std::size_t kMostObjects = 5 * Pickle::kMaxObjects;
  const std::string label = tree.describe(kDistributedMetadataFile);
  dataset.format = "distributed checkpoint";
  try {
    const Pickle metadata(tree.open(kDistributedMetadataFile), 0, job, kMostObjects);
    DistributedReader reader(tree, metadata.root(), dataset);
    Branch root;
    for (const auto& entry : requiredAttribute(metadata.root(), "state_dict_metadata").entries) {
      job.checkpoint();
      const std::string& name = entry.first->text;
      const Node node = readOrDamaged(label, [&] { return reader.read(name, *entry.second); });
      if (!root.put(reader.keyOf(name), node) && !root.put(Key{name}, node))
        dataset.unshown.push_back({{}, "entries whose key is taken", name, true});
    }
    dataset.root = root.finish();
  } catch (const Error& error) {
    throw error.inFile(label);
  }
}

}  // namespace tdscope
