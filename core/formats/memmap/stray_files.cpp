#include "core/formats/memmap/stray_files.h"

#include <filesystem>
#include <set>

#include "core/base/file.h"
#include "core/dict/walk.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/torchrl/torchrl_rows.h"

namespace tdscope {

StrayFiles findStrayFiles(const Dataset& dataset) {
  if (dataset.memmapPath.empty()) return {};
  std::set<std::string> known;
  std::string unread;  // the messages of entries that were not read, which name their files
  forEachNode(dataset.root, {}, [&](const Key&, const Node& node) {
    if (const Tensor* values = node.values()) known.insert(values->storage().file);
    if (const auto* damaged = node.as<Damaged>()) unread += damaged->error;
    if (const auto* opaque = node.as<Opaque>()) unread += opaque->description;
  });
  std::set<std::string> resolved;  // a folder that links reach twice is listed under only one of its names
  const auto isKnown = [&](const std::string& path) {
    if (known.contains(path) || unread.find(path) != std::string::npos) return true;
    if (resolved.empty()) {
      for (const std::string& file : known) resolved.insert(file.empty() ? file : resolvedPath(file));
    }
    return resolved.contains(resolvedPath(path));
  };
  StrayFiles strays;
  std::error_code failure;
  std::error_code ignored;
  for (std::filesystem::recursive_directory_iterator entry(dataset.memmapPath, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    const std::string path = entry->path().string();
    const std::string name = fileName(path);
    if (entry->is_directory(ignored)) {
      // Nothing is known of what lies in a folder whose own metadata is broken.
      if (unread.find(path + "/" + kMetaFile) != std::string::npos) entry.disable_recursion_pending();
    } else if (name.ends_with(kLeafSuffix)) {
      if (!name.ends_with(kShapesSuffix) && !name.starts_with("._") && !isKnown(path) && entry->file_size(ignored) > 0)
        strays.leaves.push_back(path);
    } else if (!name.starts_with('.') && name != kMetaFile && name != kPickledFieldsFile && name != kPickledRowsFile &&
               name != kStorageMetadataFile) {
      strays.others.push_back(path);
    }
  }
  return strays;
}

}  // namespace tdscope
