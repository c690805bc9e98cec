#include "core/tokens/token_keys.h"

#include <array>

namespace tdscope {
namespace {

// As Transformers, TRL, verl and TorchRL call them, the longest sequences first.
constexpr std::array kIdNames{"input_ids",       "tokens/full",  "tokens",         "token_ids",    "sequences",
                              "query_responses", "response_ids", "completion_ids", "responses",    "tokens_response",
                              "tokens/response", "prompt_ids",   "prompts",        "tokens/prompt"};
constexpr std::array kMaskNames{
    "attention_mask", "masks/all_attention_mask", "response_mask", "completion_mask", "loss_mask", "mask"};

constexpr std::array kNamesOfSteps{"action", "obs", "state", "pixel", "image"};

/// Through a lazy stack that has no stacked view of it, this is the first member's.
const Node* entryOrMembers(const Node& dict, const Key& key) {
  const Node* own = dict.find(key);
  const auto* stack = dict.as<TensorDict>();
  return own == nullptr && stack != nullptr && stack->isStack() && !stack->entries().empty()
             ? stack->entries().front().node.find(key)
             : own;
}

bool mayHoldIds(const Node* node) {
  const Tensor* values = node != nullptr ? node->values() : nullptr;
  return values != nullptr && isIntegral(values->dtype()) && itemBytes(values->dtype()) > 1 && values->rank() > 0;
}

/// Under `key` or the nearest dict above it.
Key nearestNamed(const Node& root, Key key, std::span<const char* const> names, bool (*fits)(const Node*)) {
  for (;; key.pop_back()) {
    for (const char* name : names) {
      if (fits(entryOrMembers(root.at(key), parseKey(name)))) return joinKeys(key, parseKey(name));
    }
    if (key.empty()) return key;
  }
}

bool hasRowsOfSeveral(const Node& node, std::size_t batchRank) {
  const auto* tensor = node.as<Tensor>();
  return node.as<Jagged>() != nullptr ||
         (tensor != nullptr && elementCount(withLeading(tensor->shape(), std::min(batchRank, tensor->rank()), {})) > 1);
}

}  // namespace

std::optional<TokenKeys> tokenKeysFor(const Dataset& dataset, const Key& key) {
  const Node& node = dataset.root.at(key);
  if (!node.shape()) return std::nullopt;
  TokenKeys keys{.ids = nearestNamed(dataset.root, key, kIdNames, mayHoldIds), .areNamedSo = true};
  if (node.as<TensorDict>() == nullptr) {
    const std::string& name = key.back();
    const bool isNamedSo =
        std::ranges::any_of(kIdNames, [&](std::string_view each) { return formatKey(key).ends_with(each); });
    const std::size_t batchRank =
        std::min<std::size_t>(dataset.root.at({key.begin(), key.end() - 1}).shape()->size(), 1);
    if (!hasRowsOfSeveral(node, batchRank)) return std::nullopt;
    // A robot's steps may hold the tokens of an instruction, beside leaves that have nothing to do with them.
    keys.areNamedSo = std::ranges::none_of(kNamesOfSteps, [&](const char* start) { return name.starts_with(start); });
    if (mayHoldIds(&node) && (isNamedSo || (keys.ids.empty() && !name.ends_with("mask"))))
      keys = {.ids = key, .areNamedSo = isNamedSo};
  }
  if (keys.ids.empty()) return std::nullopt;
  Key home = keys.ids;
  while (dataset.root.find(home) == nullptr) home.pop_back();
  keys.mask = nearestNamed(dataset.root, home, kMaskNames,
                           [](const Node* mask) { return mask != nullptr && mask->values() != nullptr; });
  return keys;
}

}  // namespace tdscope
