#include "core/formats/grouping.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/metadata.h"

namespace tdscope {
namespace {

bool holdsNoTensor(const TensorDict& dict) {
  return std::ranges::all_of(dict.entries(), [](const Entry& entry) {
    return entry.node.as<TensorDict>() != nullptr ? holdsNoTensor(*entry.node.as<TensorDict>()) : !entry.node.shape();
  });
}

/// A group with no tensor in it has no sizes of its own, and takes its parent's.
Node fittedTo(const Shape& batchSize, const Node& node) {
  const auto* dict = node.as<TensorDict>();
  if (dict == nullptr) return withRows(node, batchSize);
  if (dict->batchSize() == batchSize || !holdsNoTensor(*dict)) return node;
  return dict->transformed(batchSize, [&](const Entry& entry) { return fittedTo(batchSize, entry.node); });
}

Shape sharedLeadingSizes(const std::vector<Entry>& entries) {
  std::optional<Shape> shared;
  for (const Entry& entry : entries) {
    const auto shape = entry.node.shape();
    const auto* dict = entry.node.as<TensorDict>();
    if (!shape || (dict != nullptr && holdsNoTensor(*dict))) continue;
    shared = commonPrefix(shared.value_or(*shape), *shape);
  }
  return shared.value_or(Shape());
}

}  // namespace

void sortNumberedNames(std::vector<Entry>& entries) {
  for (auto run = entries.begin(); run != entries.end();) {
    const auto end = std::ranges::is_sorted_until(run, entries.end(), {}, &Entry::name);
    if (!std::ranges::is_sorted(run, end, isBeforeByNumbers, &Entry::name))
      std::ranges::stable_sort(run, end, isBeforeByNumbers, &Entry::name);
    run = end;
  }
}

TensorDict withNumberedNamesSorted(const TensorDict& dict) {
  if (std::ranges::is_sorted(dict.entries(), isBeforeByNumbers, &Entry::name)) return dict;
  std::vector<Entry> entries(dict.entries().begin(), dict.entries().end());
  sortNumberedNames(entries);
  TensorDict sorted(dict.traits());
  sorted.reserve(entries.size());
  for (Entry& entry : entries) sorted.adopt(entry.name, std::move(entry.node));
  return sorted;
}

TensorDict groupOf(const std::vector<Entry>& entries) {
  TensorDict dict(DictTraits{sharedLeadingSizes(entries)});
  for (const Entry& entry : entries) dict.adopt(entry.name, fittedTo(dict.batchSize(), entry.node));
  return dict;
}

}  // namespace tdscope
