#include "core/formats/arrays/elements.h"

#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/metadata.h"
#include "core/tensor/chunks/chunked_source.h"
#include "core/tensor/chunks/tiles.h"
#include "core/tensor/reading/load_scalar.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/sources/derived.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

/// With `count` numbers in each element, as a last dimension, unless that is empty.
Tensor numbersAt(const SourcePtr& source, Layout layout, DType dtype, bool isBigEndian,
                 std::optional<std::int64_t> count = std::nullopt) {
  if (count) layout.axes.push_back({*count, itemBytes(dtype), nullptr});
  Tensor stored(source, dtype, layout);
  if (!isBigEndian) return stored;
  const auto isAligned = [width = itemBytes(dtype)](std::int64_t offset) { return offset % width == 0; };
  const ChunkedSource* chunked = source->chunks();
  if (isAligned(layout.byteOffset) && std::ranges::all_of(layout.axes, isAligned, &Axis::byteStride) &&
      (chunked == nullptr || isAligned(chunked->array().itemSize)))
    return {byteSwapped(source, dtype), dtype, std::move(layout)};
  // A field at an odd place in its record.
  return {byteSwapped(concatenated({stored}, dtype).source(), dtype), dtype, stored.shape()};
}

Opaque unreadElements(const Tensor& bytes, const std::string& description, bool holdsNumbers) {
  Opaque unread = unreadTensorData(description, description + formatShape(bytes.shape()),
                                   concatenated({bytes}, DType::UInt8).source());
  unread.holdsTensorData = holdsNumbers;
  return unread;
}

Node nodeOfText(const SourcePtr& source, const Layout& layout, const ElementType& type) {
  const bool isWide = type.kind == ElementType::Kind::Utf32;
  const Tensor bytes = numbersAt(source, layout, DType::UInt8, false, type.byteSize);
  const auto asText = [](const std::vector<std::byte>& read) {
    return std::string_view(reinterpret_cast<const char*>(read.data()), read.size());
  };
  if (!isWide && bytes.elementCount() > 0 && isBinary(asText(readRegion(bytes, {0, std::min(type.byteSize, kKiB)}))))
    return bytes;
  if (layout.elementCount() > kMostStrings || bytes.elementCount() > kMostStringBytes) {
    return unreadElements(bytes, "strings " + pastStringsLimit(), false);
  }
  const std::vector<std::byte> all =
      readAll(isWide ? numbersAt(source, layout, DType::UInt32, type.isBigEndian, type.byteSize / 4) : bytes);
  Json::Array items;
  for (std::int64_t i = 0; i < layout.elementCount(); ++i) {
    const std::byte* first = all.data() + i * type.byteSize;
    std::string text(asText(all).substr(static_cast<std::size_t>(i * type.byteSize),
                                        isWide ? 0 : static_cast<std::size_t>(type.byteSize)));
    if (const auto* wide = reinterpret_cast<const char32_t*>(first); isWide)
      text = boost::locale::conv::utf_to_utf<char>(wide, wide + type.byteSize / 4);
    text.erase(text.find_last_not_of('\0') + 1);
    items.emplace_back(std::move(text));
  }
  return Value(nestedItems(std::move(items), layout.shape()));
}

Node nodeOfRecords(const SourcePtr& source, const Layout& layout, const ElementType& type) {
  TensorDict dict(DictTraits{layout.shape()});
  for (const ElementField& field : type.fields) {
    if (field.byteOffset < 0 || field.byteOffset > type.byteSize - field.type.wholeByteSize())
      throw Error(ErrorKind::Format, "the field '" + field.name + "' lies outside its record");
    const std::int64_t byteOffset = layout.elementCount() > 0 ? layout.byteOffset + field.byteOffset : 0;
    dict.adopt(field.name, withRows(nodeOfElements(source, {byteOffset, layout.axes}, field.type), dict.batchSize()));
  }
  return dict;
}

Json nestFrom(Json::Array::iterator& next, const Shape& shape, std::size_t dimension) {
  if (dimension == shape.size()) return std::move(*next++);
  Json::Array rows;
  rows.reserve(static_cast<std::size_t>(shape[dimension]));
  for (std::int64_t i = 0; i < shape[dimension]; ++i) rows.push_back(nestFrom(next, shape, dimension + 1));
  return rows;
}

}  // namespace

Node nodeOfElements(const SourcePtr& source, Layout layout, const ElementType& type) {
  using Kind = ElementType::Kind;
  (void)checkedByteSize(withLeading(type.shape, 0, layout.shape()), std::max<std::int64_t>(type.byteSize, 1));
  layout.appendContiguous(type.shape, type.byteSize);
  switch (type.kind) {
    case Kind::Number: {
      const Node numbers = chunkedIfTransposed(numbersAt(source, layout, type.dtype, type.isBigEndian));
      return type.name.empty() ? numbers : numbers.withAttributes(attributesFrom({{"dtype", type.name}}));
    }
    case Kind::Bytes:
    case Kind::Utf32: return nodeOfText(source, layout, type);
    case Kind::Record: return nodeOfRecords(source, layout, type);
    default: break;
  }
  const Tensor bytes = numbersAt(source, layout, DType::UInt8, false, type.byteSize);
  if (type.kind == Kind::Raw) return bytes;
  return unreadElements(bytes, fmt::format("an array of the type '{}', which tdscope does not read", type.name), true);
}

Node nodeOfArray(const SourcePtr& source, const Shape& shape, bool isFortran, const ElementType& type) {
  const std::int64_t itemSize = type.wholeByteSize();
  Layout layout = Layout::contiguous(isFortran ? Shape(shape.rbegin(), shape.rend()) : shape, itemSize);
  if (isFortran) std::ranges::reverse(layout.axes);
  const std::int64_t byteSize = checkedByteSize(shape, itemSize);
  return nodeOfElements(byteSize == source->byteSize() ? source : sliceSource(source, 0, byteSize), layout, type);
}

Json nestedItems(Json::Array items, const Shape& shape) {
  Shape lists = shape;
  std::ranges::replace(lists, 0, 1);  // an empty array can still be a great many empty lists
  if (elementCount(lists) > Json::kMaxValues / std::max<std::int64_t>(std::ssize(shape), 1))
    throw Error(ErrorKind::Refused, "is past the limit of " + formatCount(Json::kMaxValues) + " values");
  if (std::ssize(items) != elementCount(shape))
    throw Error(ErrorKind::Format, fmt::format("has {} items for the shape {}", items.size(), formatShape(shape)));
  auto next = items.begin();
  return nestFrom(next, shape, 0);
}

Json numbersAsJson(const Tensor& tensor) {
  const std::vector<std::byte> bytes = readAll(tensor);
  Json::Array items;
  for (std::size_t at = 0; at < bytes.size(); at += static_cast<std::size_t>(itemBytes(tensor.dtype())))
    items.push_back(toJson(loadScalar(tensor.dtype(), &bytes[at])));
  return nestedItems(std::move(items), tensor.shape());
}

std::string pastStringsLimit() {
  return fmt::format("past the limit of {}, or of {}", formatCount(kMostStrings), formatBytes(kMostStringBytes));
}

bool isBinary(std::string_view bytes) {
  // Text in another encoding than UTF-8 is still text, but none holds these codes.
  const auto isControl = [](char byte) { return byte >= 0 && byte < '\t'; };
  return std::ranges::any_of(bytes.substr(0, bytes.find_last_not_of('\0') + 1), isControl);
}

Node nodeOfStrings(std::vector<std::string> strings, const Shape& shape) {
  if (std::ranges::none_of(strings, isBinary))
    return Value(nestedItems({std::move_iterator(strings.begin()), std::move_iterator(strings.end())}, shape));
  std::string all;
  std::vector<std::int64_t> sizes;
  for (const std::string& bytes : strings) {
    all += bytes;
    sizes.push_back(std::ssize(bytes));
  }
  const Tensor values = Tensor::copyOf(std::as_bytes(std::span(all)), DType::UInt8, {std::ssize(all)});
  return shape.empty() ? Node(values) : Node(Jagged(values, 1, std::move(sizes)));
}

std::optional<Json> jsonOf(const Node& node, std::int64_t mostNumbers) {
  if (const auto* value = node.as<Value>()) return *value->json;
  if (const Tensor* values = node.values()) {
    if (values->elementCount() > mostNumbers || values->storage().kind == StorageKind::None) return std::nullopt;
    const auto* jagged = node.as<Jagged>();
    if (jagged == nullptr) return numbersAsJson(*values);
    Json::Array components;
    for (std::int64_t i = 0; i < jagged->count(); ++i) components.push_back(numbersAsJson(jagged->component(i)));
    return Json(std::move(components));
  }
  const auto* dict = node.as<TensorDict>();
  if (dict == nullptr) return std::nullopt;
  Json members = Json::Object();
  if (!dict->traits().objectClass.empty()) members.add("__class__", dict->traits().objectClass);
  for (const Entry& entry : dict->entries()) {
    auto member = jsonOf(entry.node, mostNumbers);
    if (!member) return std::nullopt;
    members.add(entry.name, std::move(*member));
  }
  return members;
}

}  // namespace tdscope
