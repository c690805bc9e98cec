// Safetensors files joined by an index. The path is the index, or the folder that holds exactly one.

#include <map>

#include "core/formats/format.h"
#include "core/formats/grouping.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/metadata.h"
#include "core/formats/safetensors/safetensors.h"
#include "core/io/file_tree.h"

namespace tdscope {
namespace {

/// Variants put their name in between, as in "model.safetensors.index.fp16.json".
bool isShardIndex(const std::string& name) {
  return name.find(".safetensors.index.") != std::string::npos && name.ends_with(".json") && !name.starts_with('.');
}

std::optional<std::string> shardIndexOf(const Candidate& candidate) {
  if (candidate.status.type != FileType::Folder)
    return isShardIndex(fileName(candidate.path)) ? std::optional(candidate.path) : std::nullopt;
  std::vector<std::string> names = listFolder(candidate.path);
  std::erase_if(names, std::not_fn(isShardIndex));
  return names.size() == 1 ? std::optional(joinPath(candidate.path, names.front())) : std::nullopt;
}

Node readShard(const DiskTree& folder, const std::string& name, Dataset& dataset) {
  return readOrDamaged(folder.describe(name), [&] {
    if (!isSafeFileName(name)) throw Error(ErrorKind::Refused, "the index names a shard outside its folder");
    return readSafetensors(folder.open(name), folder.describe(name), dataset);
  });
}

void readShards(const Candidate& candidate, Dataset& dataset, const Job& job) {
  const std::string indexPath = shardIndexOf(candidate).value_or(candidate.path);
  const DiskTree folder(parentPath(indexPath));
  const Json index = folder.readObject(fileName(indexPath));
  const auto* weights = index.get<Json::Object>("weight_map");
  if (weights == nullptr) throw Error(ErrorKind::Format, "has no weight_map", indexPath);
  std::map<std::string, Node> shards;
  TensorDict dict;
  for (const auto& [key, place] : *weights) {
    job.checkpoint();
    const std::string name = place.as<std::string>() != nullptr ? *place.as<std::string>() : place.dump();
    if (!shards.contains(name)) shards.emplace(name, readShard(folder, name, dataset));
    const Node* found = shards.at(name).find({key});
    dict.adopt(key, found != nullptr
                        ? *found
                        : Damaged{folder.describe(name) + ": lacks this tensor, although the index puts it there"});
  }
  Attributes attributes;
  for (const auto& [name, shard] : shards) {
    attributes = joinedAttributes(attributes, shard.attributes());
    if (shard.as<TensorDict>() == nullptr) continue;
    for (const Entry& entry : shard.as<TensorDict>()->entries()) {
      if (!dict.placeOf(entry.name))
        dataset.unshown.push_back({{}, "tensors that the index does not list", entry.name + " in " + name, true});
    }
  }
  dataset.root = Node(withNumberedNamesSorted(dict)).withAttributes(attributes);
}

}  // namespace

const Format kSafetensorsShardsFormat{
    "sharded safetensors", [](const Candidate& candidate) { return shardIndexOf(candidate).has_value(); }, readShards};

}  // namespace tdscope
