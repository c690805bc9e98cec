// A replay buffer as many people first write it: a Python list of (state, action, reward, next state, done).

#include <algorithm>

#include "core/episodes/layouts/timeline.h"
#include "core/tensor/promotion.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

using TransitionItems = std::vector<const Node*>;

/// Empty unless the node is a number of Python's.
std::optional<DType> typeOfPlainNumber(const Node& node) {
  const Json* json = node.as<Value>() != nullptr ? node.as<Value>()->json.get() : nullptr;
  if (json == nullptr) return std::nullopt;
  if (json->as<bool>() != nullptr) return DType::Bool;
  if (json->as<std::int64_t>() != nullptr) return DType::Int64;
  return json->as<double>() != nullptr ? std::optional(DType::Float64) : std::nullopt;
}

bool isOneNumber(const Node* node) {
  return node != nullptr &&
         (typeOfPlainNumber(*node) || (node->as<Tensor>() != nullptr && node->as<Tensor>()->elementCount() == 1));
}

template <typename Number>
Tensor plainNumbersAs(const TransitionItems& items, DType dtype) {
  std::vector<Number> numbers;
  numbers.reserve(items.size());
  for (const Node* item : items) {
    const Json& json = *item->as<Value>()->json;
    if (const auto* truth = json.as<bool>()) numbers.push_back(*truth ? 1 : 0);
    if (const auto* whole = json.as<std::int64_t>()) numbers.push_back(static_cast<Number>(*whole));
    if (const auto* real = json.as<double>()) numbers.push_back(static_cast<Number>(*real));
  }
  return Tensor::copyOf(std::as_bytes(std::span(numbers)), dtype, {std::ssize(items)});
}

Tensor plainNumbersOf(const TransitionItems& items) {
  DType dtype = DType::Bool;
  for (const Node* item : items) dtype = promoted(dtype, *typeOfPlainNumber(*item));
  if (dtype == DType::Bool) return plainNumbersAs<std::uint8_t>(items, dtype);
  return dtype == DType::Int64 ? plainNumbersAs<std::int64_t>(items, dtype) : plainNumbersAs<double>(items, dtype);
}

/// One field of every transition, as a leaf or a dict with a row for each. Empty if they are not alike.
std::optional<Node> columnOf(const TransitionItems& items) {
  const auto count = std::ssize(items);
  if (std::ranges::count(items, nullptr) > 0) return std::nullopt;
  if (std::ranges::all_of(items, [](const Node* item) { return typeOfPlainNumber(*item).has_value(); }))
    return plainNumbersOf(items);
  if (const auto* model = items[0]->as<TensorDict>()) {
    TensorDict columns(DictTraits{{count}});
    for (const Entry& entry : model->entries()) {
      TransitionItems inner;
      for (const Node* item : items)
        inner.push_back(item->as<TensorDict>() != nullptr ? item->as<TensorDict>()->child(entry.name) : nullptr);
      const std::optional<Node> column = columnOf(inner);
      if (!column) return std::nullopt;
      columns.adopt(entry.name, *column);
    }
    return columns;
  }
  std::vector<Tensor> rows;
  for (const Node* item : items) {
    if (item->as<Tensor>() == nullptr && !typeOfPlainNumber(*item)) return std::nullopt;
    rows.push_back(item->as<Tensor>() != nullptr ? *item->as<Tensor>() : plainNumbersOf({item})[{0}]);
    if (rows.back().shape() != rows[0].shape() && (rows.back().elementCount() != 1 || rows[0].elementCount() != 1))
      return std::nullopt;
  }
  const Shape shape = withLeading(rows[0].shape(), 0, {count});
  DType dtype = rows[0].dtype();
  for (const Tensor& row : rows) dtype = dtype == row.dtype() ? dtype : DType::Float64;
  for (Tensor& row : rows) row = castLazily(row, dtype);
  return reshaped(concatenated(std::move(rows), dtype, "joined from its transitions when read"), shape);
}

/// What to call each field, by the name that it is stored under. Empty unless this looks like a transition.
std::vector<std::pair<std::string, std::string>> fieldsOfTransition(const Node& item) {
  const auto* dict = item.as<TensorDict>();
  if (dict == nullptr || dict->isStack()) return {};
  std::vector<std::pair<std::string, std::string>> fields;
  if (dict->child("0") == nullptr) {
    const auto hasOne = [&](std::string_view keys) { return isOneNumber(item.find(firstKeyOf(item, keys))); };
    if (!hasOne("reward rewards rew") || !hasOne("done dones terminal terminated")) return {};
    for (const Entry& entry : dict->entries()) fields.emplace_back(entry.name, entry.name);
    return fields;
  }
  const auto at = [&](int place) { return dict->child(std::to_string(place)); };
  const auto isLikeState = [&](int place) {
    return at(place) != nullptr && at(place)->kind() == at(0)->kind() && at(place)->shape() == at(0)->shape();
  };
  std::vector<std::string> names{"observation", "action", "reward", "next_observation", "done"};
  const bool hasRewardFirst = isOneNumber(at(2)) && isLikeState(3);
  if (!hasRewardFirst && !(isLikeState(2) && isOneNumber(at(3)))) return {};
  if (!hasRewardFirst) std::swap(names[2], names[3]);
  if (!isOneNumber(at(4)) || dict->entries().size() > names.size() + 1) return {};
  if (at(5) != nullptr && typeOfPlainNumber(*at(5)) == DType::Bool) {
    names.back() = "terminated";
    names.emplace_back("truncated");
  }
  for (const Entry& entry : dict->entries())
    fields.emplace_back(entry.name, fields.size() < names.size() ? names[fields.size()] : entry.name);
  return fields;
}

std::optional<Timeline> transitionsAt(const Node& root, const Key& home) {
  const auto* list = root.at(home).as<TensorDict>();
  if (list == nullptr || list->isStack() || list->child("0") == nullptr || list->child("1") == nullptr)
    return std::nullopt;
  const auto fields = fieldsOfTransition(*list->child("0"));
  if (fields.empty()) return std::nullopt;
  TransitionItems transitions;
  while (const Node* item = list->child(std::to_string(transitions.size()))) {
    item->throwIfDamaged();
    if (item->as<TensorDict>() == nullptr) break;  // a list that was made at its full length ends in None
    transitions.push_back(item);
  }
  Timeline timeline{
      .steps = TensorDict(DictTraits{{std::ssize(transitions)}}), .home = home, .holdsPlainNumbers = true};
  for (const auto& [stored, name] : fields) {
    TransitionItems items;
    for (const Node* transition : transitions) items.push_back(transition->as<TensorDict>()->child(stored));
    if (const std::optional<Node> column = columnOf(items)) {
      timeline.steps.adopt(name, *column);
    } else {
      timeline.leftovers.push_back(joinKeys(home, {"*", stored}));
    }
  }
  if (firstKeyOf(timeline.steps, "reward rewards rew").empty() ||
      firstKeyOf(timeline.steps, "done dones terminal terminated").empty())
    return std::nullopt;
  if (fields[0].first != fields[0].second)
    timeline.guess = "The layout is a guess, from the order and the shapes of each tuple's items.";
  return timeline;
}

}  // namespace

std::optional<Timeline> findTransitions(const Node& root) {
  if (auto found = transitionsAt(root, {})) return found;
  for (const Entry& entry : root.as<TensorDict>()->entries()) {
    // The items of a numbered entry would be the steps of one episode among others.
    if (auto found = beforeNumber(entry.name) ? std::nullopt : transitionsAt(root, {entry.name})) return found;
  }
  return std::nullopt;
}

}  // namespace tdscope
