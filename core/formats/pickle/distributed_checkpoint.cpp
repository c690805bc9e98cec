// What torch.distributed.checkpoint writes: a pickle that says where each shard is, and files of torch.save archives
// laid end to end. Saved without collectives, it has such a pickle for each rank, with only that rank's shards.

#include <fmt/format.h>

#include <deque>
#include <map>
#include <set>

#include "core/base/text.h"
#include "core/formats/format.h"
#include "core/formats/grouping.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/pickled_data.h"
#include "core/io/codecs/decompressed_source.h"
#include "core/tensor/chunks/tiles.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

constexpr const char* kDistributedMetadataFile = ".metadata";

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
  DistributedReader(const FileTree& tree, Dataset& dataset) : m_tree(tree), m_dataset(dataset) {}

  void addPlaces(const PickleObject& metadata) {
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

  /// `accounts` has what each metadata file says of the entry.
  Node read(const std::string& name, const std::vector<const PickleObject*>& accounts) {
    const PickleObject& about = *accounts.front();
    if (attributeOf(&about, "chunks") == nullptr) return itemAt(name, {}).read(keyOf(name), m_dataset);
    const PickleObject& properties = requiredAttribute(about, "properties");
    const bool isPositional = properties.state != nullptr && properties.state->kind == PickleObject::Kind::Tuple;
    const DType dtype =
        parseDType((isPositional ? properties.state->at(0) : requiredAttribute(properties, "dtype")).text);
    std::vector<Tile> tiles;
    std::vector<const PickleObject*> chunks;
    for (const PickleObject* account : accounts)
      std::ranges::copy(requiredAttribute(*account, "chunks").items, std::back_inserter(chunks));
    std::set<Shape> corners;  // every rank lists what is replicated
    for (const PickleObject* chunk : chunks) {
      if (++m_shardCount > m_places.size() + Pickle::kMaxObjects)
        throw Error(ErrorKind::Refused, "lists far more shards than it places");
      Tile tile{pickledShape(requiredAttribute(*chunk, "offsets")), pickledShape(requiredAttribute(*chunk, "sizes"))};
      if (elementCount(tile.shape) == 0 || (accounts.size() > 1 && !corners.insert(tile.corner).second)) continue;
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

std::vector<std::string> filesOfRanks(const FileTree& tree, std::string_view ending) {
  std::vector<std::string> names = tree.list("");
  std::erase_if(names, [&](const std::string& name) { return !name.starts_with("__") || !name.ends_with(ending); });
  std::ranges::sort(names, isBeforeByNumbers);
  return names;
}

std::vector<std::string> metadataFilesOf(const FileTree& tree) {
  if (tree.has(kDistributedMetadataFile)) return {kDistributedMetadataFile};
  std::vector<std::string> names = filesOfRanks(tree, kDistributedMetadataFile);
  const std::string cause = ", which is written last; the save did not finish";
  if (names.empty())
    throw Error(ErrorKind::Format, "is a distributed checkpoint with no .metadata" + cause, tree.describe(""));
  for (const std::string& shard : filesOfRanks(tree, ".distcp")) {
    const std::string own = shard.substr(0, shard.rfind('_')) + kDistributedMetadataFile;
    if (!tree.has(own))
      throw Error(ErrorKind::Format, fmt::format("has {} but no {}{}", shard, own, cause), tree.describe(""));
  }
  return names;
}

bool isDistributedCheckpoint(const FileTree& tree) {
  if (!tree.has(kDistributedMetadataFile)) return !filesOfRanks(tree, ".distcp").empty();
  const SourcePtr file = tree.open(kDistributedMetadataFile);
  return readBytes(file, 0, std::min<std::int64_t>(file->byteSize(), 128)).find("torch.distributed.") !=
         std::string::npos;
}

/// Each tensor is whole, and a shard is opened when its values are read.
void readDistributedCheckpoint(const FileTree& tree, Dataset& dataset, const Job& job) {
  // Each shard takes some thirty objects, and a large run has half a million shards.
  constexpr std::size_t kMostObjects = 5 * Pickle::kMaxObjects;
  const std::vector<std::string> files = metadataFilesOf(tree);
  std::string label;
  try {
    std::deque<Pickle> pickles;
    std::size_t objects = 0;
    DistributedReader reader(tree, dataset);
    std::vector<std::string> names;
    std::map<std::string, std::vector<const PickleObject*>> accounts;
    for (const std::string& file : files) {
      label = tree.describe(file);
      const PickleObject& metadata = pickles.emplace_back(tree.open(file), 0, job, kMostObjects - objects).root();
      objects += pickles.back().objects().size();
      reader.addPlaces(metadata);
      for (const auto& [name, about] : requiredAttribute(metadata, "state_dict_metadata").entries) {
        if (!accounts.contains(name->text)) names.push_back(name->text);
        accounts[name->text].push_back(about);
      }
    }
    Branch root;
    for (const std::string& name : names) {
      job.checkpoint();
      const Node node = readOrDamaged(label, [&] { return reader.read(name, accounts[name]); });
      if (!root.put(reader.keyOf(name), node) && !root.put(Key{name}, node))
        dataset.unshown.push_back({{}, "entries whose key is taken", name, true, true});
    }
    dataset.root = root.finish();
  } catch (const Error& error) {
    throw error.inFile(label);
  }
}

}  // namespace

const TreeFormat kDistributedCheckpointFormat{
    "distributed checkpoint",
    isDistributedCheckpoint,
    [](const auto& tree, const Candidate&, Dataset& dataset, const Job& job) {
      readDistributedCheckpoint(*tree, dataset, job);
    },
    [](std::string_view name) { return name.ends_with(kDistributedMetadataFile) || name.ends_with(".distcp"); },
};

}  // namespace tdscope
