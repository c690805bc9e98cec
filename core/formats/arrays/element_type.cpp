#include "core/formats/arrays/element_type.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/formats/metadata.h"

namespace tdscope {

DType nearestNumpyType(DType dtype) {
  if (dtype == DType::Complex32) return DType::Complex64;
  return dtype == DType::BFloat16 || (isFloating(dtype) && itemBytes(dtype) == 1) ? DType::Float32 : dtype;
}

std::string numpyCode(DType dtype) {
  constexpr std::string_view kKindLetters = "buifc";  // in the order of DTypeClass
  return fmt::format("{}{}{}", itemBytes(dtype) == 1 ? '|' : '<',
                     kKindLetters[static_cast<std::size_t>(info(dtype).kind)], itemBytes(dtype));
}

ElementType ElementType::ofNumber(DType dtype, bool isBigEndian) {
  return {.kind = Kind::Number, .byteSize = itemBytes(dtype), .dtype = dtype, .isBigEndian = isBigEndian};
}

ElementType ElementType::ofNumpyCode(std::string_view code) {
  constexpr std::size_t kLongestName = 40;
  ElementType type{.isBigEndian = code.starts_with('>'), .name = std::string(code.substr(0, kLongestName))};
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  if (code.empty()) return type;
  for (const DTypeInfo& number : allDTypes()) {
    if (nearestNumpyType(number.dtype) == number.dtype && code == numpyCode(number.dtype).substr(1))
      return ofNumber(number.dtype, type.isBigEndian);
  }
  if (code.starts_with("M8") || code.starts_with("m8")) {
    ElementType time = ofNumber(DType::Int64, type.isBigEndian);
    time.name = fmt::format("{}64{}", code[0] == 'M' ? "datetime" : "timedelta", code.substr(2, kLongestName));
    return time;
  }
  std::from_chars(code.data() + 1, code.data() + code.size(), type.byteSize);
  type.byteSize = checkedByteSize({type.byteSize}, code[0] == 'U' ? 4 : 1);
  if (code[0] == 'S' || code[0] == 'a') type.kind = Kind::Bytes;
  if (code[0] == 'U') type.kind = Kind::Utf32;
  if (code[0] == 'V') type.kind = Kind::Raw;
  if (code[0] == 'O') type.kind = Kind::Object;
  return type;
}

ElementType ElementType::ofNumpyDescription(const Json& description) {
  if (const auto* code = description.as<std::string>()) return ofNumpyCode(*code);
  const auto malformed = [] { return Error(ErrorKind::Format, "the dtype should be a type code or a list of fields"); };
  const auto* listed = description.as<Json::Array>();
  if (listed == nullptr) throw malformed();
  ElementType record{.kind = Kind::Record};
  for (const Json& item : *listed) {
    const auto* parts = item.as<Json::Array>();
    if (parts == nullptr || parts->size() < 2) throw malformed();
    const auto* titled = parts->front().as<Json::Array>();  // a title comes before the name
    const auto* name = (titled != nullptr && !titled->empty() ? titled->back() : parts->front()).as<std::string>();
    if (name == nullptr) throw malformed();
    ElementField field{*name, record.byteSize, ofNumpyDescription((*parts)[1])};
    if (parts->size() > 2) field.type.shape = shapeFromJson(&(*parts)[2]);
    record.byteSize = elementCount({record.byteSize + field.type.wholeByteSize()});
    if (!name->empty()) record.fields.push_back(std::move(field));  // padding has no name
  }
  return record;
}

bool ElementType::holdsObjects() const {
  return kind == Kind::Object ||
         std::ranges::any_of(fields, [](const ElementField& field) { return field.type.holdsObjects(); });
}

}  // namespace tdscope
