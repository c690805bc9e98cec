#include "core/actions/scope.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/dict/select_keys.h"

namespace tdscope {
namespace {

/// If the batch size is then still the same, it has picked every row, in its order.
bool keepsRowsInPlace(const Index& index) {
  return std::ranges::all_of(index, [](const IndexItem& item) {
    const auto* slice = std::get_if<Slice>(&item);
    return slice != nullptr ? slice->step == 1 : std::holds_alternative<Ellipsis>(item);
  });
}

/// The leaf keeps the batch size of its dict where the index stays within it.
TensorDict wrapLeaf(const Dataset& dataset, const Selection& selection, const Node& leaf) {
  const Key parentKey(selection.key.begin(), selection.key.end() - 1);
  const TensorDict& parent = *dataset.root.at(parentKey).as<TensorDict>();
  Shape batchSize;
  try {
    const Shape filled = indexedShape(parent.batchSize(), filledIndex(dataset, selection));
    batchSize = indexedShape(filled, parseIndex(selection.index));
  } catch (const Error&) {
    batchSize.clear();  // the index reaches into the leaf's own dimensions
  }
  if (const auto shape = leaf.shape(); shape && !startsWith(*shape, batchSize)) batchSize.clear();
  TensorDict dict({batchSize, parent.device()});
  dict.adopt(selection.key.back(), leaf);
  return dict;
}

}  // namespace

Extract extract(const Dataset& dataset, const Scope& scope) {
  const Selection& selection = scope.selection;
  const Node node = resolve(dataset, selection);
  node.throwIfDamaged();
  const auto* dict = node.as<TensorDict>();
  Extract result{dict != nullptr ? *dict : wrapLeaf(dataset, selection, node)};
  if (!scope.keys.empty()) result.dict = selectKeys(result.dict, scope.keys);
  if (keepsRowsInPlace(parseIndex(selection.index)) && followsRows(dataset, selection.key) &&
      result.dict.batchSize() == dataset.dict().batchSize()) {
    result.rows = dataset.rows;
    if (rowChoiceOf(dataset, selection).oldestFirst) result.rows.oldestRow = 0;
  }
  return result;
}

}  // namespace tdscope
