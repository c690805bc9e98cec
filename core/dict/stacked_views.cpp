#include "core/dict/stacked_views.h"

#include "core/base/error.h"
#include "core/dict/walk.h"
#include "core/tensor/stacked.h"

namespace tdscope {
namespace {

TensorDict stackDicts(const std::vector<const TensorDict*>& members, std::size_t dimension,
                      const TensorDict* namesTaken);

std::optional<Node> stackKey(const std::vector<const TensorDict*>& members, const Entry& first, std::size_t dimension) {
  const auto shape = first.node.shape();
  if (!shape || shape->size() < dimension) return std::nullopt;
  const auto* model = first.node.as<Tensor>();
  std::vector<Tensor> tensors;
  std::vector<const TensorDict*> dicts;
  for (const TensorDict* member : members) {
    const Node* node = member->child(first.name);
    if (node == nullptr || node->shape() != shape) return std::nullopt;
    if (const auto* tensor = node->as<Tensor>();
        tensor != nullptr && model != nullptr && tensor->dtype() == model->dtype())
      tensors.push_back(*tensor);
    if (const auto* dict = node->as<TensorDict>()) dicts.push_back(dict);
  }
  if (tensors.size() == members.size()) return stackedLazily(std::move(tensors), dimension);
  if (dicts.size() != members.size()) return std::nullopt;
  TensorDict inner = stackDicts(dicts, dimension, nullptr);
  return inner.entries().empty() ? std::nullopt : std::optional<Node>(std::move(inner));
}

TensorDict stackDicts(const std::vector<const TensorDict*>& members, std::size_t dimension,
                      const TensorDict* namesTaken) {
  const TensorDict& first = *members.front();
  Shape batchSize = first.batchSize();
  batchSize.insert(batchSize.begin() + static_cast<std::ptrdiff_t>(dimension), std::ssize(members));
  TensorDict result({batchSize, first.device()});
  for (const Entry& entry : first.isStack() ? first.stackedViews() : first.entries()) {
    if (namesTaken != nullptr && namesTaken->placeOf(entry.name)) continue;
    try {
      if (auto stacked = stackKey(members, entry, dimension)) result.adopt(entry.name, std::move(*stacked));
    } catch (const Error&) {
      continue;  // together they are past a limit; each member is still there on its own
    }
  }
  return result;
}

}  // namespace

TensorDict stackSharedKeys(const TensorDict& stack) {
  std::vector<const TensorDict*> members;
  for (const Entry& entry : stack.entries()) members.push_back(entry.node.as<TensorDict>());
  if (members.empty() || std::ranges::count(members, nullptr) > 0) return {};
  return stackDicts(members, stack.traits().stackDim.value_or(0), &stack);
}

bool stacksWhole(const TensorDict& stack) {
  std::size_t stacked = 0;
  std::size_t held = 0;
  for (const Entry& view : stack.stackedViews())
    forEachNode(view.node, {}, [&](const Key&, const Node&) { ++stacked; });
  forEachNode(stack, {}, [&](const Key& key, const Node&) { held += key.size() > 1 ? 1U : 0U; });
  return stacked * stack.entries().size() == held;
}

}  // namespace tdscope
