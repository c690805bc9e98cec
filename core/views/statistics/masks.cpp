#include "core/views/statistics/masks.h"

#include "core/analysis/masked.h"
#include "core/base/error.h"
#include "core/dict/node_index.h"
#include "core/episodes/layouts/steps.h"
#include "core/expression/operands.h"

namespace tdscope {
namespace {

/// A dataset that is a lazy stack of its rows.
bool isStackOfRows(const Node& root) { return root.kind() == NodeKind::Stack && root.shape()->size() == 1; }

Node maskOfLeaf(const Node& root, const Key& key, Evaluated mask) {
  Shape batchSize = mask.batchRank > 0 ? mask.groups().batchSize : *root.shape();
  const auto member = isStackOfRows(root) ? root.as<TensorDict>()->placeOf(key.front()) : std::nullopt;
  Evaluated leaf = evaluatedAt(root, key, batchSize);
  if (member) {  // it is one row, and so takes that row of the mask
    if (leaf.ragged) throw Error(ErrorKind::Argument, "a jagged leaf within a member of a stack takes no mask");
    leaf = {leaf.values};
    if (mask.batchRank > 0) mask = {*indexNode(mask.asNode(), {static_cast<std::int64_t>(*member)}).values()};
  }
  leaf.values = maskOver(leaf, mask);
  return leaf.asNode();
}

Node masksUnder(const Node& root, const Key& key, const Evaluated& mask) {
  const Node& node = root.at(key);
  const auto* dict = node.as<TensorDict>();
  if (dict == nullptr) {
    try {
      return maskOfLeaf(root, key, mask);
    } catch (const Error& error) {
      return Damaged{error.what()};
    }
  }
  if (key.empty() && isStackOfRows(root)) {
    std::vector<Node> members;
    for (const Entry& member : dict->entries()) members.push_back(masksUnder(root, {member.name}, mask));
    return TensorDict::lazyStack(std::move(members), 0);
  }
  TensorDict masks(DictTraits{dict->batchSize()});
  for (const Entry& entry : dict->isStack() ? dict->stackedViews() : dict->entries()) {
    if (entry.node.shape()) masks.adopt(entry.name, masksUnder(root, childKey(key, entry.name), mask));
  }
  return masks;
}

}  // namespace

Node Masks::make(ScanContext& context) const {
  const Dataset& dataset = context.dataset();
  const Evaluated truths = [&] {
    try {
      return evaluateOverCapacity(expression, dataset);
    } catch (const Error& error) {
      throw Error(error.kind(), std::string("in the mask, ") + error.what());
    }
  }();
  return applySelection(dataset, selection, masksUnder(dataset.root, selection.key, truths));
}

Tensor MaskedInput::make(ScanContext& context) const {
  const Tensor& all = leaf.resolve(context);
  const Node kept = Masks{leaf.selection, mask}.make(context);
  if (const auto* misfit = kept.as<Damaged>())
    throw Error(ErrorKind::Argument, misfit->error, {}, formatKey(leaf.selection.key));
  return maskedValues(all, *kept.values(), context.job().part(0, 1));
}

}  // namespace tdscope
