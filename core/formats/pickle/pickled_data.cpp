#include "core/formats/pickle/pickled_data.h"

#include <fmt/format.h>

#include "core/base/error.h"

namespace tdscope {
namespace {

/// Python packs the fields of a date, and of a time after it, into bytes.
std::optional<Json> dateText(std::string_view packed) {
  constexpr std::size_t kDateBytes = 4;
  constexpr std::size_t kDateTimeBytes = 10;
  if (packed.size() != kDateBytes && packed.size() != kDateTimeBytes) return std::nullopt;
  const auto at = [&](std::size_t place) { return unsigned{static_cast<unsigned char>(packed[place])}; };
  std::string text = fmt::format("{:04}-{:02}-{:02}", at(0) << 8U | at(1), at(2) & 0x7FU, at(3));
  if (packed.size() == kDateTimeBytes)
    text += fmt::format("T{:02}:{:02}:{:02}.{:06}", at(4), at(5), at(6), at(7) << 16U | at(8) << 8U | at(9));
  return text;
}

std::optional<Json> pathText(const PickleObject& path) {
  constexpr std::size_t kLongestPath = 0x10000;
  std::string text;
  for (const PickleObject* part : path.arguments->items) {
    text += (text.empty() || text.ends_with('/') ? "" : "/") + part->text;
    if (text.size() > kLongestPath) return std::nullopt;
  }
  return text;
}

}  // namespace

std::optional<Json> plainValue(const PickleObject& object) {
  switch (object.kind) {
    case PickleObject::Kind::None: return Json();
    case PickleObject::Kind::Bool: return object.integer != 0;
    case PickleObject::Kind::Int: return object.integer;
    case PickleObject::Kind::LongInt: return Json(Json::LongInteger{object.text});
    case PickleObject::Kind::Float: return object.real;
    case PickleObject::Kind::Name:
    case PickleObject::Kind::Text: return object.text;
    default: break;
  }
  const std::string_view called = object.calledName();
  if (called == "torch.Size") return Json(pickledShape(object));
  if (called == "torch.device")
    return object.at(0).text + (object.count() > 1 ? ":" + std::to_string(object.at(1).integer) : "");
  if (called == "torch.serialization._get_layout") return object.at(0).text;
  if (called.starts_with("pathlib.")) return pathText(object);
  if ((called == "datetime.date" || called == "datetime.datetime") && object.count() == 1)
    return dateText(object.at(0).text);
  return std::nullopt;
}

std::string keyName(const PickleObject& key) {
  constexpr std::size_t kLongestTuple = 16;
  if (key.kind == PickleObject::Kind::Bytes && !key.text.empty()) return key.text;
  if (const auto plain = plainValue(key))
    return plain->as<std::string>() != nullptr ? *plain->as<std::string>() : plain->dump();
  if (key.kind != PickleObject::Kind::Tuple || key.count() > kLongestTuple) return key.className();
  Json::Array parts;
  for (const PickleObject* part : key.items) parts.push_back(plainValue(*part).value_or(part->className()));
  return Json(std::move(parts)).dump();
}

Shape pickledShape(const PickleObject& object) {
  const PickleObject& sizes = object.calledName() == "torch.Size" ? object.at(0) : object;
  if ((sizes.kind != PickleObject::Kind::Tuple && sizes.kind != PickleObject::Kind::List) || sizes.count() > kMaxRank) {
    throw Error(ErrorKind::Format, "the pickle has a " + sizes.className() + " where a shape belongs");
  }
  Shape shape;
  for (const PickleObject* size : sizes.items) shape.push_back(size->toInteger());
  (void)elementCount(shape);
  return shape;
}

bool isPlainDict(const PickleObject& object) {
  // Before Python 3.3, an ordered dict was made from a list of pairs, which the parser has made its entries.
  return object.kind == PickleObject::Kind::Dict || object.calledName() == "collections.OrderedDict" ||
         object.calledName() == "collections.defaultdict";
}

const PickleObject* sequenceOf(const PickleObject& object) {
  if (object.kind == PickleObject::Kind::List || object.kind == PickleObject::Kind::Tuple) return &object;
  const std::string_view called = object.calledName();
  const bool wrapsList = called == "builtins.set" || called == "builtins.frozenset" || called == "collections.deque";
  if (!wrapsList) return nullptr;
  return object.items.empty() && object.count() > 0 && object.at(0).kind == PickleObject::Kind::List ? &object.at(0)
                                                                                                     : &object;
}

const PickleObject* attributesOf(const PickleObject& object) {
  if (object.calledName() == "tensordict._reductions._make_td") return &object.at(1);
  // Those of a class with slots come second in a pair.
  const PickleObject* state = object.state;
  return state != nullptr && state->kind == PickleObject::Kind::Tuple && state->count() == 2 ? &state->at(1) : state;
}

const PickleObject* attributeOf(const PickleObject* object, std::string_view name) {
  const PickleObject* attributes = object != nullptr ? attributesOf(*object) : nullptr;
  return attributes != nullptr ? attributes->find(name) : nullptr;
}

const PickleObject& requiredAttribute(const PickleObject& object, std::string_view name) {
  if (const PickleObject* found = attributeOf(&object, name)) return *found;
  throw Error(ErrorKind::Format, fmt::format("a pickled {} has no '{}'", object.className(), name));
}

}  // namespace tdscope
