// tensordict's own classes, as they are pickled.

#include "core/formats/memmap/consolidated.h"
#include "core/formats/memmap/memmap_names.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/pickled_data.h"
#include "core/formats/pickle/pickled_kinds.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

/// What a NonTensorData or a MetaData holds; null for any other object.
const PickleObject* nonTensorDataOf(const PickleObject& object) {
  const PickleObject* fields = attributeOf(&object, "non_tensordict");
  if (fields == nullptr) return nullptr;
  const std::string path = object.className();
  const std::string_view name = tensordictClassName(path);
  const bool isData = name == "NonTensorData" || name == "MetaData" || fields->find("_is_non_tensor") != nullptr;
  return isData ? fields->find("data") : nullptr;
}

Shape nonTensorBatchSize(const PickleObject& object) {
  const PickleObject* batchSize = attributeOf(attributeOf(&object, "tensordict"), "_batch_size");
  return batchSize != nullptr ? pickledShape(*batchSize) : Shape();
}

class PickledTensorDicts {
 public:
  explicit PickledTensorDicts(PickleTree& tree) : m_tree(tree) {}

  std::optional<Node> convert(const PickleObject& object) {
    if (object.calledName() == "tensordict._reductions._rebuild_tensordict_files_consolidated")
      return consolidated(object);
    if (object.calledName().ends_with(".UnbatchedTensor") && object.count() == 2) return unbatched(object);
    if (const PickleObject* data = nonTensorDataOf(object)) {
      if (!object.className().ends_with(".NonTensorData")) m_tree.noteUnshown("classes", object.className());
      return sharedData(*data, nonTensorBatchSize(object), DataRole::Shared);
    }
    const auto has = [&](std::string_view name) { return attributeOf(&object, name) != nullptr; };
    if (has("_tensordict") && has("_batch_size")) return plain(object);
    if (has("tensordicts") && has("stack_dim")) return stack(object);
    if (has("tensordict") && has("non_tensordict")) return tensorclass(object);
    if (has("_param_td")) return wrapped(object, "_param_td");
    if (has("_source") && attributesOf(object)->entries.size() == 1) return wrapped(object, "_source");  // a typed one
    return std::nullopt;
  }

 private:
  /// What has no batch dimensions cannot stand as an entry under any.
  Node fitting(const Node& node, const PickleObject& object, const Shape& batchSize) {
    if (node.fitsBatch(batchSize)) return node;
    return m_tree.opaqueOf(object, "a pickled " + object.className() + ", whose parts lack the batch dimensions");
  }

  Node sharedData(const PickleObject& data, const Shape& batchSize, DataRole role) {
    if (auto value = m_tree.valueOf(data)) return Value(std::move(*value), role);
    return fitting(m_tree.convert(data), data, batchSize);
  }

  TensorDict plain(const PickleObject& object) {
    DictTraits traits{pickledShape(requiredAttribute(object, "_batch_size"))};
    if (const PickleObject* device = attributeOf(&object, "_device")) {
      const Json name = plainValue(*device).value_or(Json());
      if (name.as<std::string>() != nullptr) traits.device = *name.as<std::string>();
    }
    if (const PickleObject* names = attributeOf(&object, "_td_dim_names")) {
      const Json listed = m_tree.valueOf(*names).value_or(Json());
      traits.names = namesFromJson(&listed);
    }
    TensorDict dict(std::move(traits));
    for (const auto& [key, entry] : requiredAttribute(object, "_tensordict").entries) {
      m_tree.add(dict, keyName(*key), *entry);
      const Entry& added = dict.entries().back();
      const auto* parts = added.node.as<TensorDict>();
      if (parts != nullptr && !parts->traits().objectClass.empty())
        dict.adopt(std::string(added.name), fitting(added.node, *entry, dict.batchSize()));
    }
    return dict;
  }

  /// A NonTensorData or a stack of them, as nested lists with an item for each element of its batch.
  std::optional<Json> valuesByRow(const PickleObject& object, std::size_t depth) {
    m_tree.weigh(sizeof(Json));
    if (const PickleObject* data = nonTensorDataOf(object)) {
      auto value = m_tree.valueOf(*data);
      const Shape batchSize = nonTensorBatchSize(object);
      if (!value || batchSize.empty()) return value;
      m_tree.weigh(checkedByteSize(batchSize, std::int64_t{sizeof(Json)} * std::ssize(value->dump())));
      return repeatedOver(std::move(*value), batchSize);
    }
    const PickleObject* members = attributeOf(&object, "tensordicts");
    const PickleObject* stackDim = attributeOf(&object, "stack_dim");
    if (members == nullptr || members->items.empty() || stackDim == nullptr || depth > kMaxRank) return std::nullopt;
    std::vector<Json> rows;
    for (const PickleObject* member : members->items) {
      auto value = valuesByRow(*member, depth + 1);
      if (!value) return std::nullopt;
      rows.push_back(std::move(*value));
    }
    return stackedRows(std::move(rows), stackDim->toInteger());
  }

  /// Rows of non-tensor data that are each an array or some bytes.
  std::optional<Node> jaggedRows(const PickleObject& listed) {
    std::vector<const PickleObject*> rows;
    for (const PickleObject* member : listed.items) {
      rows.push_back(nonTensorDataOf(*member));
      if (rows.back() == nullptr || !nonTensorBatchSize(*member).empty()) return std::nullopt;
    }
    return m_tree.jaggedOf(rows);
  }

  Node stack(const PickleObject& object) {
    if (auto rows = valuesByRow(object, 0)) return Value(std::move(*rows), DataRole::PerRow);
    const PickleObject& listed = requiredAttribute(object, "tensordicts");
    if (object.className().ends_with(".NonTensorStack") ||
        (listed.count() > 0 && nonTensorDataOf(listed.at(0)) != nullptr)) {
      if (auto rows = jaggedRows(listed)) return std::move(*rows);
      return m_tree.opaqueOf(object, "a pickled object for each row", DataRole::PerRow);
    }
    std::vector<Node> members;
    for (const PickleObject* member : listed.items)
      members.push_back(m_tree.convertUnder(std::to_string(members.size()), *member));
    const PickleObject* name = attributeOf(&object, "_td_dim_name");
    return withStackName(
        stackOfSoundMembers(std::move(members), requiredAttribute(object, "stack_dim").toInteger(), m_tree.label()),
        name != nullptr ? name->text : "");
  }

  Node tensorclass(const PickleObject& object) {
    Node tensors = m_tree.convert(requiredAttribute(object, "tensordict"));
    const auto* dict = tensors.as<TensorDict>();
    if (dict == nullptr || dict->isStack()) {
      m_tree.noteUnshown("classes and their plain fields", object.className(), true);
      return tensors;
    }
    DictTraits traits = dict->traits();
    traits.className = object.className();
    TensorDict result = dict->withTraits(std::move(traits));
    for (const auto& [name, field] : requiredAttribute(object, "non_tensordict").entries) {
      if (!result.placeOf(name->text))
        result.adopt(name->text, sharedData(*field, result.batchSize(), DataRole::ClassField));
    }
    return result;
  }

  Node wrapped(const PickleObject& object, std::string_view attribute) {
    Node inner = m_tree.convert(requiredAttribute(object, attribute));
    const auto* dict = inner.as<TensorDict>();
    if (dict == nullptr) return inner;
    DictTraits traits = dict->traits();
    traits.objectClass = object.className();
    return dict->withTraits(std::move(traits));
  }

  /// UnbatchedTensor(data, batch size) is the same tensor for each element of the batch.
  Node unbatched(const PickleObject& object) {
    Node data = m_tree.convert(object.at(0));
    const auto* tensor = data.as<Tensor>();
    if (tensor == nullptr) return data;
    m_tree.noteUnshown("classes", object.className());
    return broadcastTo(*tensor, withLeading(tensor->shape(), 0, pickledShape(object.at(1))));
  }

  /// Its arguments are the metadata of a consolidated file, and a tensor of that file's data.
  std::optional<Node> consolidated(const PickleObject& call) {
    constexpr std::int64_t kMostNumbersInData = 100'000;
    const auto metadata = m_tree.valueOf(call.at(0), kMostNumbersInData);
    const Node storage = m_tree.convert(call.at(1));
    storage.throwIfDamaged();
    const auto* bytes = storage.as<Tensor>();
    if (!metadata || bytes == nullptr || !bytes->isContiguous()) return std::nullopt;
    return readConsolidatedLevel(sliceSource(bytes->source(), bytes->layout().byteOffset, bytes->byteSize()), *metadata,
                                 m_tree.label(), m_tree.key(), m_tree.dataset().unshown);
  }

  PickleTree& m_tree;
};

}  // namespace

std::optional<Node> convertTensorDict(PickleTree& tree, const PickleObject& object) {
  return PickledTensorDicts(tree).convert(object);
}

}  // namespace tdscope
