#include "core/vocabulary/catalog.h"

#include <algorithm>

#include "core/vocabulary/validation.h"

namespace tdscope {
namespace {

/// A member of a lazy stack hides a stacked view of the same name.
std::optional<std::size_t> childNamed(const std::vector<CatalogEntry>& entries, std::size_t parent,
                                      const std::string& name) {
  std::optional<std::size_t> found;
  for (std::size_t child = parent + 1; child < entries[parent].end; child = entries[child].end) {
    if (entries[child].name != name) continue;
    found = child;
    if (!entries[child].isStackedView) break;
  }
  return found;
}

}  // namespace

Totals Catalog::totalsOf(std::size_t place) const {
  const CatalogEntry& entry = entries[place];
  if (entry.isDict()) return detailsOf(place).totals;
  if (entry.dtype) return Totals::ofLeaf(entry.storage, entry.byteSize);
  return {.damaged = entry.kind == NodeKind::Damaged ? 1 : 0};
}

std::string Catalog::shapeText(std::size_t place) const {
  const CatalogEntry& entry = entries[place];
  if (!entry.isDict() && !entry.dtype) return {};
  return formatShape(entry.shape, detailsOf(place).componentRank);
}

Key Catalog::keyOf(std::size_t place) const {
  Key key;
  for (; place != 0; place = entries[place].parent) key.push_back(entries[place].name);
  std::ranges::reverse(key);
  return key;
}

std::size_t Catalog::nearest(const Key& key) const {
  std::size_t place = 0;
  for (const std::string& name : key) {
    const auto child = childNamed(entries, place, name);
    if (!child) break;
    place = *child;
  }
  return place;
}

const CatalogEntry* Catalog::find(const Key& key) const {
  const std::size_t place = nearest(key);
  const bool isFound = entries[place].kind == NodeKind::Damaged || keyOf(place).size() == key.size();
  return isFound ? &entries[place] : nullptr;
}

std::vector<std::size_t> Catalog::leaves() const {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < entries.size(); ++place) {
    if (entries[place].dtype) places.push_back(place);
  }
  return places;
}

bool Catalog::isValid() const {
  if (entries.empty() || entries[0].parent != 0 || entries[0].end != entries.size()) return false;
  // Walks of the tree recurse. No format that is read nests this deep.
  constexpr std::size_t kDeepest = 2048;
  std::vector<std::size_t> ancestors;
  for (std::size_t place = 0; place < entries.size(); ++place) {
    const CatalogEntry& entry = entries[place];
    while (!ancestors.empty() && entries[ancestors.back()].end == place) ancestors.pop_back();
    if (place > 0 && (entry.parent != ancestors.back() || entry.end > entries[entry.parent].end)) return false;
    if (entry.end <= place || entry.details >= details.size() || !areCounts({entry.byteSize})) return false;
    ancestors.push_back(place);
    if (ancestors.size() > kDeepest) return false;
  }
  return true;
}

}  // namespace tdscope
