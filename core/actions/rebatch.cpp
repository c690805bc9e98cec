#include "core/actions/rebatch.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

constexpr std::int64_t kMaxStackMembers = 100'000;
constexpr std::int64_t kMaxJaggedComponents = 10'000'000;

/// Replaces the leading sizes `from` by `to`.
class Rebatcher {
 public:
  Rebatcher(Shape from, Shape to, std::vector<std::string>& warnings)
      : m_from(std::move(from)), m_to(std::move(to)), m_warnings(warnings) {}

  Node apply(const Node& node, const Key& key) {
    if (const auto* tensor = node.as<Tensor>()) return Tensor::meta(tensor->dtype(), newShape(tensor->shape(), key));
    if (const auto* dict = node.as<TensorDict>())
      return dict->isStack() ? applyToStack(*dict, key) : applyToDict(*dict, key);
    if (const auto* jagged = node.as<Jagged>()) return applyToJagged(*jagged, key);
    if (m_from == m_to) return node;
    if (const auto* value = node.as<Value>(); value != nullptr && value->role == DataRole::PerRow)
      return firstItem(*value, key);
    if (const auto* opaque = node.as<Opaque>(); opaque != nullptr && opaque->role == DataRole::PerRow) {
      return opaque->withoutPickle();
    }
    return node;
  }

 private:
  static Error refusal(const std::string& cause, const Key& key) {
    return {ErrorKind::Refused, cause, {}, formatKey(key)};
  }

  [[nodiscard]] Shape newShape(const Shape& shape, const Key& key) const {
    if (m_from == m_to) return shape;
    if (!startsWith(shape, m_from)) {
      throw refusal(fmt::format("its shape {} does not start with the batch size {}, so it cannot take another",
                                formatShape(shape), formatShape(m_from)),
                    key);
    }
    return withLeading(shape, m_from.size(), m_to);
  }

  TensorDict applyToDict(const TensorDict& dict, const Key& key) {
    DictTraits traits = dict.traits();
    traits.batchSize = newShape(dict.batchSize(), key);
    TensorDict result(std::move(traits));
    for (const auto& [name, node] : dict.entries()) result.adopt(name, node.holding(apply(node, childKey(key, name))));
    return result;
  }

  TensorDict applyToStack(const TensorDict& stack, const Key& key) {
    // The batch sizes line up at their ends, as they do in expand().
    const std::size_t oldDim = *stack.traits().stackDim;
    if (oldDim + m_to.size() < m_from.size())
      throw refusal("the new batch size drops the dimension along which this is stacked; take one row first", key);
    DictTraits traits = stack.traits();
    const std::size_t newDim = oldDim + m_to.size() - m_from.size();
    traits.stackDim = newDim;
    traits.batchSize = newShape(stack.batchSize(), key);
    const std::int64_t count = traits.batchSize[newDim];
    Rebatcher members(m_from, m_to, m_warnings);
    if (oldDim < m_from.size()) {
      members.m_from.erase(members.m_from.begin() + static_cast<std::ptrdiff_t>(oldDim));
      members.m_to.erase(members.m_to.begin() + static_cast<std::ptrdiff_t>(newDim));
    }
    checkRepeat("members", std::ssize(stack.entries()), count, kMaxStackMembers, key);
    TensorDict result(std::move(traits));
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
      const Entry& member = stack.entries()[i % stack.entries().size()];
      result.adopt(std::to_string(i), members.apply(member.node, childKey(key, member.name)));
    }
    return result;
  }

  Jagged applyToJagged(const Jagged& jagged, const Key& key) {
    const Shape shape = m_from == m_to ? Shape{jagged.count()} : withLeading({jagged.count()}, m_from.size(), m_to);
    if (shape.size() != 1) throw refusal("a jagged leaf needs a batch size of one dimension", key);
    checkRepeat("components", jagged.count(), shape[0], kMaxJaggedComponents, key);
    std::vector<std::int64_t> sizes;
    for (std::size_t i = 0; i < static_cast<std::size_t>(shape[0]) * jagged.componentRank(); ++i)
      sizes.push_back(jagged.sizes()[i % jagged.sizes().size()]);
    const DType dtype = jagged.values().dtype();
    const Jagged oversized(Tensor::meta(dtype, {kMaxTensorBytes / itemBytes(dtype)}), jagged.componentRank(),
                           std::move(sizes));
    return oversized.withValues(Tensor::meta(dtype, oversized.values().shape()));
  }

  void checkRepeat(const char* what, std::int64_t have, std::int64_t want, std::int64_t limit, const Key& key) {
    if (have == want) return;
    if (have == 0) throw refusal(fmt::format("it has no {} to repeat", what), key);
    if (want > limit)
      throw refusal(fmt::format("{} {} are past the limit of {}; take one row first", formatCount(want), what,
                                formatCount(limit)),
                    key);
    m_warnings.push_back(fmt::format("{} gets {} {}, shaped in turn like the {} it has.",
                                     key.empty() ? "The stack" : formatKey(key), formatCount(want), what,
                                     formatCount(have)));
  }

  Value firstItem(const Value& value, const Key& key) {
    const Json* item = value.json.get();
    for (std::size_t i = 0; i < m_from.size(); ++i) {
      const auto* rows = item->as<Json::Array>();
      if (rows != nullptr && !rows->empty()) item = &rows->front();
    }
    m_warnings.push_back(fmt::format("{} has an item for each row; the new rows all get the first.", formatKey(key)));
    return Value(*item);
  }

  Shape m_from;
  Shape m_to;
  std::vector<std::string>& m_warnings;
};

}  // namespace

TensorDict rebatched(const TensorDict& dict, const Shape& batchSize, std::vector<std::string>& warnings) {
  return *Rebatcher(dict.batchSize(), batchSize, warnings).apply(dict, {}).as<TensorDict>();
}

}  // namespace tdscope
