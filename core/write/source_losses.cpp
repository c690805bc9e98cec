#include "core/write/source_losses.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/formats/memmap/stray_files.h"

namespace tdscope {
namespace {

bool isAmongKeys(const Dataset& source, const std::vector<Key>& keys, const Key& key) {
  if (source.root.find(key) == nullptr) return true;  // its entry was regrouped, and may be anywhere
  return std::ranges::any_of(keys, [&](const Key& taken) { return isWithin(key, taken) || isWithin(taken, key); });
}

}  // namespace

std::vector<Key> keysIn(const Scope& scope) {
  if (scope.keys.empty()) return {scope.selection.key};
  std::vector<Key> keys;
  for (const Key& key : scope.keys) keys.push_back(joinKeys(scope.selection.key, key));
  return keys;
}

Losses lossesBesideTree(const Dataset& source, const std::vector<Key>& keys) {
  const bool isWhole = std::ranges::any_of(keys, &Key::empty);
  Losses losses;
  for (const Unshown& each : source.unshown) {
    if (each.isEntry ? isWhole : isAmongKeys(source, keys, each.key)) losses.push_back(each.asLoss());
  }
  if (!isWhole) return losses;
  const StrayFiles strays = findStrayFiles(source);
  for (const auto& paths : {strays.leaves, strays.others}) {
    for (const std::string& path : paths) {
      losses.push_back(
          {{}, LossKind::Form, "files that the metadata does not list", path.substr(source.memmapPath.size() + 1)});
    }
  }
  return losses;
}

Losses lossesToCorruption(const Dataset& source, const std::vector<Key>& keys, const Job& job) {
  if (source.verifications.empty() || keys.empty()) return {};
  std::vector<Leaf> leaves = storedLeavesOf(source);
  std::erase_if(leaves, [&](const Leaf& leaf) { return !isAmongKeys(source, keys, leaf.key); });
  Losses losses;
  for (const Verification& verification : source.verifications) {
    try {
      if (verification.isOfValues && isAmongKeys(source, keys, verification.key)) verification.run(leaves, job);
    } catch (const Error& error) {
      losses.push_back({verification.key, LossKind::Data, "values as they were stored", error.what()});
    }
  }
  return losses;
}

}  // namespace tdscope
