#include "core/query/masks.h"

#include "core/analysis/masked.h"
#include "core/base/error.h"
#include "core/expression/operands.h"
#include "core/formats/layouts/steps.h"

namespace tdscope {
namespace {

Node masksUnder(const Node& root, const Key& key, const Evaluated& mask) {
  const Node& node = root.at(key);
  if (const auto* dict = node.as<TensorDict>()) {
    TensorDict masks(DictTraits{dict->batchSize()});
    for (const Entry& entry : dict->isStack() ? dict->stackedViews() : dict->entries()) {
      if (entry.node.shape()) masks.adopt(entry.name, masksUnder(root, childKey(key, entry.name), mask));
    }
    return masks;
  }
  try {
    Shape batchSize = mask.batchRank > 0 ? mask.groups().batchSize : *root.shape();
    Evaluated leaf = evaluatedAt(root, key, batchSize);
    leaf.values = maskOver(leaf, mask);
    return leaf.asNode();
  } catch (const Error& error) {
    return Damaged{error.what()};
  }
}

}  // namespace

Node resolveMask(const Dataset& dataset, const Selection& selection, const std::string& mask) {
  const Evaluated truths = [&] {
    try {
      return evaluateAsStored(mask, dataset, false);
    } catch (const Error& error) {
      throw Error(error.kind(), std::string("in the mask, ") + error.what());
    }
  }();
  return applySelection(dataset, selection, masksUnder(dataset.root, selection.key, truths));
}

CachedView maskedView(const Dataset& dataset, const Selection& selection, const std::string& mask, const Job& job) {
  const Selection stored = inStoredOrder(dataset, selection).value_or(selection);
  const CachedView all = CachedView::of(dataset, stored);
  const Node truths = resolveMask(dataset, stored, mask);
  if (const auto* misfit = truths.as<Damaged>())
    throw Error(ErrorKind::Argument, misfit->error, {}, formatKey(selection.key));
  // Other entries decide the mask, so no other request can share what is found of it.
  return CachedView::plain(maskedValues(all.values, *truths.values(), job));
}

}  // namespace tdscope
