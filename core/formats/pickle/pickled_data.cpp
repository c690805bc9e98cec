#include "core/formats/pickle/pickled_data.h"

#include "core/formats/memmap_names.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/torch_tensor.h"

namespace tdscope {
namespace {

const PickleObject* attributeOf(const PickleObject* object, std::string_view name) {
  const PickleObject* attributes = object != nullptr ? attributesOf(*object) : nullptr;
  return attributes != nullptr ? attributes->find(name) : nullptr;
}

}  // namespace

std::optional<Json> plainValue(const PickleObject& object) {
  switch (object.kind) {
    case PickleObject::Kind::None: return Json();
    case PickleObject::Kind::Bool: return object.integer != 0;
    case PickleObject::Kind::Int: return object.integer;
    case PickleObject::Kind::LongInt: return Json(Json::LongInteger{object.text});
    case PickleObject::Kind::Float: return object.real;
    case PickleObject::Kind::Text: return object.text;
    default: break;
  }
  if (object.calledName() == "torch.Size") return Json(pickledShape(object));
  if (object.calledName() == "torch.device")
    return object.at(0).text + (object.count() > 1 ? ":" + std::to_string(object.at(1).integer) : "");
  return std::nullopt;
}

std::optional<Json> nestedValue(const PickleObject& object, Weigh weigh, std::size_t depth) {
  weigh(std::int64_t{sizeof(Json)} + std::ssize(object.text));
  if (auto value = plainValue(object)) return value;
  if (depth > kMaxNesting) return std::nullopt;  // as where it holds itself
  if (object.kind == PickleObject::Kind::List || object.kind == PickleObject::Kind::Tuple) {
    Json::Array items;
    for (const PickleObject* item : object.items) {
      auto value = nestedValue(*item, weigh, depth + 1);
      if (!value) return std::nullopt;
      items.push_back(std::move(*value));
    }
    return Json(std::move(items));
  }
  if (!isPlainDict(object)) return std::nullopt;
  Json::Object members;
  for (const auto& [key, item] : object.entries) {
    weigh(std::ssize(key->text));
    auto value = key->kind == PickleObject::Kind::Text ? nestedValue(*item, weigh, depth + 1) : std::nullopt;
    if (!value) return std::nullopt;
    members.emplace_back(key->text, std::move(*value));
  }
  return Json(std::move(members));
}

std::optional<Json> valuesByRow(const PickleObject& object, Weigh weigh, std::size_t depth) {
  weigh(sizeof(Json));
  if (const PickleObject* data = nonTensorDataOf(object)) {
    auto value = nestedValue(*data, weigh, depth);
    const Shape batchSize = nonTensorBatchSize(object);
    if (!value || batchSize.empty()) return value;
    weigh(checkedByteSize(batchSize, std::int64_t{sizeof(Json)} * std::ssize(value->dump())));
    return repeatedOver(std::move(*value), batchSize);
  }
  const PickleObject* members = attributeOf(&object, "tensordicts");
  const PickleObject* stackDim = attributeOf(&object, "stack_dim");
  if (members == nullptr || members->items.empty() || stackDim == nullptr || depth > kMaxRank) return std::nullopt;
  std::vector<Json> rows;
  for (const PickleObject* member : members->items) {
    auto value = valuesByRow(*member, weigh, depth + 1);
    if (!value) return std::nullopt;
    rows.push_back(std::move(*value));
  }
  return stackedRows(std::move(rows), stackDim->toInteger());
}

bool isPlainDict(const PickleObject& object) {
  return object.kind == PickleObject::Kind::Dict || object.calledName() == "collections.OrderedDict" ||
         object.calledName() == "collections.defaultdict";
}

const PickleObject* attributesOf(const PickleObject& object) {
  if (object.calledName() == "tensordict._reductions._make_td") return &object.at(1);
  // Those of a class with slots come second in a pair.
  const PickleObject* state = object.state;
  return state != nullptr && state->kind == PickleObject::Kind::Tuple && state->count() == 2 ? &state->at(1) : state;
}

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

}  // namespace tdscope
