#include "core/formats/zarr/zarr_types.h"

#include <boost/beast/core/detail/base64.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/formats/metadata.h"
#include "core/tensor/convert.h"

namespace tdscope {
namespace {

using TypeKind = ElementType::Kind;

Error badFill(const Json& value) {
  constexpr std::size_t kLongestQuote = 40;
  return {ErrorKind::Format, "the fill value " + value.dump().substr(0, kLongestQuote) + " does not fit its type"};
}

std::string fromBase64(const std::string& text) {
  std::string bytes(text.size(), '\0');
  bytes.resize(boost::beast::detail::base64::decode(bytes.data(), text.data(), text.size()).first);
  return bytes;
}

/// Little-endian, of a type that is not complex.
std::string numberBytes(const Json& value, DType dtype) {
  std::uint64_t bits = 0;
  const auto convertFrom = [&](DType from, auto number) {
    convertValues(from, reinterpret_cast<const std::byte*>(&number), dtype, reinterpret_cast<std::byte*>(&bits), 1);
  };
  const std::string text = value.as<std::string>() != nullptr ? *value.as<std::string>() : "";
  if (const auto* flag = value.as<bool>()) {
    convertFrom(DType::Int64, std::int64_t{*flag ? 1 : 0});
  } else if (const auto* real = value.as<double>()) {
    convertFrom(DType::Float64, *real);
  } else if (const auto* whole = value.as<std::int64_t>()) {
    convertFrom(DType::Int64, *whole);
  } else if (const auto* large = value.as<std::uint64_t>()) {
    convertFrom(DType::UInt64, *large);
  } else if (text == "NaT") {
    bits = std::uint64_t{1} << 63U;
  } else if (text == "NaN" || text == "Infinity" || text == "-Infinity") {
    convertFrom(DType::Float64, text == "NaN" ? std::nan("") : (text[0] == '-' ? -HUGE_VAL : HUGE_VAL));
  } else if (!text.starts_with("0x") ||
             std::from_chars(text.data() + 2, text.data() + text.size(), bits, 16).ec != std::errc()) {
    throw badFill(value);
  }
  return {reinterpret_cast<const char*>(&bits), static_cast<std::size_t>(itemBytes(dtype))};
}

std::string turnedRound(std::string bytes, std::int64_t width, bool isBigEndian) {
  for (auto first = bytes.begin(); isBigEndian && first != bytes.end(); first += width)
    std::reverse(first, first + width);
  return bytes;
}

std::string numberFill(const Json& value, const ElementType& type) {
  const DType part = partType(type.dtype);
  const auto* parts = value.as<Json::Array>();
  if (parts != nullptr && (parts->size() != 2 || !isComplex(type.dtype))) throw badFill(value);
  std::string bytes = parts != nullptr ? numberBytes(parts->front(), part) + numberBytes(parts->back(), part)
                                       : numberBytes(value, part);
  bytes.resize(static_cast<std::size_t>(type.byteSize));
  return turnedRound(std::move(bytes), itemBytes(part), type.isBigEndian);
}

ElementType zarr3Record(const Json::Array& fields) {
  ElementType record{.kind = TypeKind::Record};
  for (const Json& field : fields) {
    const auto* pair = field.as<Json::Array>();
    const bool isPair = pair != nullptr && pair->size() == 2;
    const Json* name = isPair ? &pair->front() : field.find("name");
    const Json* type = isPair ? &pair->back() : field.find("data_type");
    const Json* typeName = type != nullptr && type->find("name") != nullptr ? type->find("name") : type;
    if (name == nullptr || name->as<std::string>() == nullptr || typeName == nullptr ||
        typeName->as<std::string>() == nullptr)
      throw Error(ErrorKind::Format, "a field of its data type has no name or no type");
    record.fields.push_back({*name->as<std::string>(), record.byteSize,
                             zarr3Type(*typeName->as<std::string>(), type->find("configuration"))});
    record.byteSize = elementCount({record.byteSize + record.fields.back().type.byteSize});
  }
  return record;
}

ElementType checkedType(ElementType type, const std::string& name) {
  constexpr std::int64_t kLargestElement = 256 * kMiB;
  const bool isSized = type.kind != TypeKind::Unknown && type.byteSize > 0 && type.byteSize <= kLargestElement;
  if (type.kind == TypeKind::Object || (isSized && !type.holdsObjects())) return type;
  throw Error(ErrorKind::Unsupported, "is of the type " + name.substr(0, 100) + ", which tdscope does not read");
}

/// The types of ml_dtypes, as tensorstore names them, are among ours.
std::optional<ElementType> typeNamed(const std::string& name) {
  const auto known = std::ranges::find(allDTypes(), name, &DTypeInfo::name);
  return known != allDTypes().end() ? std::optional(ElementType::ofNumber(known->dtype)) : std::nullopt;
}

}  // namespace

ElementType zarr2Type(const Json& dtype) {
  if (const auto named = dtype.as<std::string>() != nullptr ? typeNamed(*dtype.as<std::string>()) : std::nullopt)
    return *named;
  return checkedType(ElementType::ofNumpyDescription(dtype), dtype.dump());
}

ElementType zarr3Type(const std::string& name, const Json* configuration) {
  if (auto named = typeNamed(name)) return std::move(*named);
  if (name == "string" || name == "bytes" || name == "variable_length_bytes") return {.kind = TypeKind::Object};
  const Json none;
  const Json& options = configuration != nullptr ? *configuration : none;
  if (name == "numpy.datetime64" || name == "numpy.timedelta64") {
    const std::int64_t factor = options.wholeNumber("scale_factor").value_or(1);
    const auto* unit = options.get<std::string>("unit");
    return ElementType::ofNumpyCode(fmt::format("{}8[{}{}]", name.ends_with("datetime64") ? 'M' : 'm',
                                                factor == 1 ? "" : std::to_string(factor),
                                                unit != nullptr ? *unit : ""));
  }
  ElementType type{.byteSize = options.wholeNumber("length_bytes").value_or(0)};
  if (name == "fixed_length_utf32" && type.byteSize % 4 == 0) type.kind = TypeKind::Utf32;
  if (name == "null_terminated_bytes") type.kind = TypeKind::Bytes;
  if (name == "raw_bytes") type.kind = TypeKind::Raw;
  if (std::int64_t bits = 0;
      name.starts_with('r') && std::from_chars(name.data() + 1, name.data() + name.size(), bits).ec == std::errc())
    type = {.kind = TypeKind::Raw, .byteSize = bits / 8};
  if (const auto* fields = options.get<Json::Array>("fields")) type = zarr3Record(*fields);
  return checkedType(std::move(type), "'" + name + "'");
}

void makeBigEndian(ElementType& type) {
  type.isBigEndian = true;
  for (ElementField& field : type.fields) makeBigEndian(field.type);
}

std::string zarrFill(const Json* value, const ElementType& type) {
  if (value == nullptr || value->isNull()) return {};
  if (type.kind == TypeKind::Number) return numberFill(*value, type);
  const auto* text = value->as<std::string>();
  if (type.kind == TypeKind::Object) return text != nullptr ? *text : "";
  std::string bytes;
  if (text != nullptr && type.kind == TypeKind::Utf32) {
    const std::u32string wide = boost::locale::conv::utf_to_utf<char32_t>(*text);
    bytes = turnedRound({reinterpret_cast<const char*>(wide.data()), 4 * wide.size()}, 4, type.isBigEndian);
  } else if (text != nullptr) {
    bytes = fromBase64(*text);
  } else if (const auto* listed = value->as<Json::Array>()) {
    for (const Json& byte : *listed) bytes += static_cast<char>(byte.wholeNumber().value_or(0));
  }
  for (const ElementField& field : type.fields) {
    const std::string own = zarrFill(value->find(field.name), field.type);
    if (own.empty()) continue;
    bytes.resize(static_cast<std::size_t>(field.byteOffset));
    bytes += own;
  }
  if (!bytes.empty()) bytes.resize(static_cast<std::size_t>(type.byteSize));
  return bytes;
}

}  // namespace tdscope
