#include "core/formats/torchrl/pytree_storage.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/memmap/memmap_leaf.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/metadata.h"
#include "core/formats/torchrl/torchrl_rows.h"

namespace tdscope {
namespace {

/// Dots inside keys are not escaped, so only the files can tell which dots part a folder from what it holds.
Key splitAtFolders(const FileTree& tree, std::string folder, std::string name) {
  Key key;
  while (key.size() < kMaxNesting && !tree.has(joinPath(folder, name + kLeafSuffix))) {
    std::size_t dot = name.find('.', 1);
    while (dot != std::string::npos &&
           !(isSafeFileName(name.substr(0, dot)) && tree.has(joinPath(folder, name.substr(0, dot)), FileType::Folder)))
      dot = name.find('.', dot + 1);
    if (dot == std::string::npos) break;
    folder = joinPath(folder, key.emplace_back(name.substr(0, dot)));
    name.erase(0, dot + 1);
  }
  return childKey(std::move(key), std::move(name));
}

}  // namespace

TensorDict readPytreeStorage(const FileTree& tree, const std::string& folder, const Json& metadata) {
  const std::string metadataFile = tree.describe(joinPath(folder, kStorageMetadataFile));
  const auto* described = metadata.get<Json::Object>("metadata");
  if (described == nullptr) throw Error(ErrorKind::Format, "does not describe the storage's tensors", metadataFile);
  std::vector<std::pair<Key, Node>> leaves;
  std::optional<Shape> batchSize;
  for (const Json::Member& member : *described) {
    Key key{member.first};
    Node leaf = readOrDamaged(metadataFile, [&] {
      if (member.first.find('/') != std::string::npos)
        throw Error(ErrorKind::Refused, "the name '" + member.first + "' leads out of its folder");
      key = splitAtFolders(tree, folder, member.first);
      return readMemmapLeaf(tree, joinPath(folder, join(key, "/")), member.second);
    });
    if (Shape rows = leaf.shape().value_or(Shape()); leaf.as<Damaged>() == nullptr) {
      rows.resize(std::min<std::size_t>(rows.size(), 1));
      batchSize = batchSize.value_or(rows) == rows ? rows : Shape();
    }
    leaves.emplace_back(key == Key{"_-single-tensor-_"} ? Key{"tensor"} : key, std::move(leaf));
  }
  TensorDict dict(DictTraits{batchSize.value_or(Shape())});
  for (auto& [key, leaf] : leaves) dict.set(key, std::move(leaf));
  return dict;
}

}  // namespace tdscope
