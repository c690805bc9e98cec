// The calls by which NumPy rebuilds a dtype, an array and a scalar.

#include <fmt/format.h>

#include "core/formats/arrays/elements.h"
#include "core/formats/metadata.h"
#include "core/formats/pickle/pickled_data.h"
#include "core/formats/pickle/pickled_kinds.h"
#include "core/tensor/reading/load_scalar.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

/// Its module was numpy.core, and is numpy._core since NumPy 2.
bool callsNumpy(const PickleObject& object, std::string_view ending) {
  return object.calledName().starts_with("numpy.") && object.calledName().ends_with(ending);
}

/// The places in the state of a dtype.
enum DTypeState : std::uint8_t { kByteOrder = 1, kSubarray, kFieldNames, kFields, kItemSize, kTimeUnit = 8 };

ElementType pickledElementType(PickleTree& tree, const PickleObject& dtype, std::size_t depth = 0) {
  checkNesting(depth);
  tree.weigh(sizeof(ElementField));
  if (dtype.calledName() != "numpy.dtype" || dtype.state == nullptr)
    throw Error(ErrorKind::Unsupported, "a NumPy array whose dtype is a " + dtype.className());
  const PickleObject& state = *dtype.state;
  if (state.at(kSubarray).kind == PickleObject::Kind::Tuple) {
    ElementType item = pickledElementType(tree, state.at(kSubarray).at(0), depth + 1);
    item.shape = withLeading(item.shape, 0, pickledShape(state.at(kSubarray).at(1)));
    return item;
  }
  if (state.at(kFieldNames).kind == PickleObject::Kind::Tuple) {
    ElementType record{.kind = ElementType::Kind::Record, .byteSize = elementCount({state.at(kItemSize).toInteger()})};
    std::unordered_map<std::string_view, const PickleObject*> fields;
    for (const auto& [name, field] : state.at(kFields).entries) fields.emplace(name->text, field);
    tree.weigh(std::ssize(fields));
    for (const PickleObject* name : state.at(kFieldNames).items) {
      const auto field = fields.find(name->text);
      if (field == fields.end()) throw Error(ErrorKind::Format, "a pickled dtype lacks its field '" + name->text + "'");
      record.fields.push_back(
          {name->text, field->second->at(1).toInteger(), pickledElementType(tree, field->second->at(0), depth + 1)});
    }
    return record;
  }
  const std::string& code = dtype.at(0).text;
  // A type of another package is given as its class.
  if (code.starts_with("ml_dtypes.")) return ElementType::ofNumber(parseDType(code.substr(code.find('.') + 1)));
  std::string unit;
  if ((code == "M8" || code == "m8") && state.count() > kTimeUnit) {
    const PickleObject& step = state.at(kTimeUnit).at(1);
    unit = fmt::format("[{}{}]", step.at(1).integer == 1 ? "" : std::to_string(step.at(1).integer), step.at(0).text);
  }
  return ElementType::ofNumpyCode(state.at(kByteOrder).text + code + unit);
}

/// The items are in C order, whatever order the array had.
Node arrayOfObjects(PickleTree& tree, const PickleObject& list, const Shape& shape) {
  if (std::cmp_not_equal(list.items.size(), elementCount(shape)))
    throw Error(ErrorKind::Format,
                fmt::format("has {} objects for the shape {}", list.items.size(), formatShape(shape)));
  if (shape.empty()) return tree.convert(list.at(0));
  if (auto items = tree.valueOf(list)) return Value(nestedItems(std::move(*items->as<Json::Array>()), shape));
  auto jagged = tree.jaggedOf(list.items);
  const Node flat = jagged ? std::move(*jagged) : tree.numbered(list.items);
  return shape.size() == 1 ? flat : flat.withAttributes(attributesFrom({{"shape", shape}}));
}

Node arrayOf(PickleTree& tree, const PickleObject& data, const ElementType& type, const Shape& shape, bool isFortran) {
  if (data.kind == PickleObject::Kind::List) return arrayOfObjects(tree, data, shape);
  const std::int64_t byteSize = checkedByteSize(shape, type.wholeByteSize());
  if (type.kind != ElementType::Kind::Number && type.kind != ElementType::Kind::Raw)
    tree.weigh(std::min(byteSize, kMostStringBytes) / 4);
  return nodeOfArray(tree.pickle().bytesOf(data, byteSize), shape, isFortran, type);
}

/// Its state is (version, shape, dtype, is Fortran, data), and for a masked array the mask after that.
Node reconstructed(PickleTree& tree, const PickleObject& object) {
  if (object.state == nullptr) throw Error(ErrorKind::Format, "a pickled NumPy array has no state");
  const PickleObject& state = *object.state;
  const Shape shape = pickledShape(state.at(1));
  const bool isFortran = state.at(3).integer != 0;
  Node values = arrayOf(tree, state.at(4), pickledElementType(tree, state.at(2)), shape, isFortran);
  if (!callsNumpy(object, "._mareconstruct")) return values;
  TensorDict parts(DictTraits{.objectClass = "numpy.ma.MaskedArray"});
  parts.adopt("data", std::move(values));
  parts.adopt("mask", arrayOf(tree, state.at(5), ElementType::ofNumber(DType::Bool), shape, isFortran));
  return parts;
}

Node joblibArray(PickleTree& tree, const PickleObject& wrapper) {
  if (wrapper.items.empty()) throw Error(ErrorKind::Format, "a joblib array has no state");
  const PickleObject& data = *wrapper.items.front();
  if (data.kind != PickleObject::Kind::Bytes) return tree.convert(data);
  const PickleObject* order = wrapper.state->find("order");
  return arrayOf(tree, data, pickledElementType(tree, *wrapper.state->find("dtype")),
                 pickledShape(*wrapper.state->find("shape")), order != nullptr && order->text == "F");
}

/// _frombuffer(data, dtype, shape, order), with the order of the axes after that if they are permuted.
Node fromBuffer(PickleTree& tree, const PickleObject& call) {
  Node array =
      arrayOf(tree, call.at(0), pickledElementType(tree, call.at(1)), pickledShape(call.at(2)), call.at(3).text == "F");
  if (call.at(3).text != "K" || call.count() < 5) return array;
  const Shape order = pickledShape(call.at(4));
  if (array.as<Tensor>() == nullptr) throw Error(ErrorKind::Unsupported, "a permuted NumPy array that is not numbers");
  return array.holding(permuted(*array.as<Tensor>(), {order.begin(), order.end()}));
}

}  // namespace

bool isNumpyArray(const PickleObject& object) {
  return object.isJoblibArray() || callsNumpy(object, ".multiarray._reconstruct") ||
         callsNumpy(object, "._mareconstruct") || callsNumpy(object, ".numeric._frombuffer");
}

std::optional<Json> numpyScalarOf(PickleTree& tree, const PickleObject& object) {
  if (!callsNumpy(object, ".multiarray.scalar") || object.count() != 2 || object.at(0).calledName() != "numpy.dtype" ||
      object.at(0).count() == 0 || object.at(0).state == nullptr || object.at(0).state->count() <= kByteOrder)
    return std::nullopt;
  tree.weigh(sizeof(Json));
  const auto type = ElementType::ofNumpyCode(object.at(0).state->at(kByteOrder).text + object.at(0).at(0).text);
  const std::string& bytes = object.at(1).text;
  if (type.kind != ElementType::Kind::Number || type.isBigEndian || std::ssize(bytes) != type.byteSize)
    return std::nullopt;
  alignas(double) std::array<std::byte, 16> aligned{};
  std::ranges::copy(std::as_bytes(std::span(bytes)), aligned.begin());
  return toJson(loadScalar(type.dtype, aligned.data()));
}

std::optional<Node> convertNumpyArray(PickleTree& tree, const PickleObject& object) {
  if (object.isJoblibArray()) return joblibArray(tree, object);
  if (callsNumpy(object, "._frombuffer")) return fromBuffer(tree, object);
  if (isNumpyArray(object)) return reconstructed(tree, object);
  if (object.calledName() == "numpy.dtype") {
    const ElementType type = pickledElementType(tree, object);
    if (type.kind == ElementType::Kind::Record) return std::nullopt;
    return Value(type.name.empty() ? std::string(dtypeName(type.dtype)) : type.name);
  }
  if (!callsNumpy(object, ".multiarray.scalar")) return std::nullopt;
  const ElementType type = pickledElementType(tree, object.at(0));
  if (type.holdsObjects()) return tree.convert(object.at(1));
  Node one = arrayOf(tree, object.at(1), type, {}, false);
  auto value = jsonOf(one, 1);
  return value ? one.holding(Value(std::move(*value))) : one;
}

}  // namespace tdscope
