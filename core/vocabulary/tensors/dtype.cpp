#include "core/vocabulary/tensors/dtype.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

template <typename T>
constexpr DTypeInfo native(DType dtype, std::string_view name, DTypeClass kind) {
  const std::int64_t parts = kind == DTypeClass::Complex ? 2 : 1;
  return {dtype,
          name,
          kind,
          parts * std::int64_t{sizeof(T)},
          static_cast<double>(std::numeric_limits<T>::lowest()),
          static_cast<double>(std::numeric_limits<T>::max())};
}

constexpr std::array kTable{
    native<bool>(DType::Bool, "bool", DTypeClass::Bool),
    native<std::uint8_t>(DType::UInt8, "uint8", DTypeClass::Unsigned),
    native<std::int8_t>(DType::Int8, "int8", DTypeClass::Signed),
    native<std::uint16_t>(DType::UInt16, "uint16", DTypeClass::Unsigned),
    native<std::int16_t>(DType::Int16, "int16", DTypeClass::Signed),
    native<std::uint32_t>(DType::UInt32, "uint32", DTypeClass::Unsigned),
    native<std::int32_t>(DType::Int32, "int32", DTypeClass::Signed),
    native<std::uint64_t>(DType::UInt64, "uint64", DTypeClass::Unsigned),
    native<std::int64_t>(DType::Int64, "int64", DTypeClass::Signed),
    DTypeInfo{DType::Float8E4M3Fn, "float8_e4m3fn", DTypeClass::Float, 1, -448, 448},
    DTypeInfo{DType::Float8E4M3Fnuz, "float8_e4m3fnuz", DTypeClass::Float, 1, -240, 240},
    DTypeInfo{DType::Float8E5M2, "float8_e5m2", DTypeClass::Float, 1, -57344, 57344},
    DTypeInfo{DType::Float8E5M2Fnuz, "float8_e5m2fnuz", DTypeClass::Float, 1, -57344, 57344},
    DTypeInfo{DType::Float8E8M0Fnu, "float8_e8m0fnu", DTypeClass::Float, 1, 0x1p-127, 0x1p127},
    DTypeInfo{DType::Float16, "float16", DTypeClass::Float, 2, -65504, 65504},
    DTypeInfo{DType::BFloat16, "bfloat16", DTypeClass::Float, 2, -0x1.fep127, 0x1.fep127},
    native<float>(DType::Float32, "float32", DTypeClass::Float),
    native<double>(DType::Float64, "float64", DTypeClass::Float),
    DTypeInfo{DType::Complex32, "complex32", DTypeClass::Complex, 4, -65504, 65504},
    native<float>(DType::Complex64, "complex64", DTypeClass::Complex),
    native<double>(DType::Complex128, "complex128", DTypeClass::Complex),
};

constexpr std::array<std::pair<std::string_view, DType>, 17> kAliases{{
    {"fp16", DType::Float16},
    {"fp32", DType::Float32},
    {"fp64", DType::Float64},
    {"f16", DType::Float16},
    {"f32", DType::Float32},
    {"f64", DType::Float64},
    {"bf16", DType::BFloat16},
    {"bool_", DType::Bool},
    {"half", DType::Float16},
    {"float", DType::Float32},
    {"double", DType::Float64},
    {"short", DType::Int16},
    {"int", DType::Int32},
    {"long", DType::Int64},
    {"chalf", DType::Complex32},
    {"cfloat", DType::Complex64},
    {"cdouble", DType::Complex128},
}};

bool isUnreadTorchType(std::string_view name) {
  constexpr std::array<std::string_view, 11> kNames{"float4_e2m1fn_x2", "qint8",    "quint8",  "qint32",
                                                    "quint4x2",         "quint2x4", "bits1x8", "bits2x4",
                                                    "bits4x2",          "bits8",    "bits16"};
  const std::string_view stem = name.substr(0, name.size() - 1);
  const bool isSubByteInteger = (stem == "int" || stem == "uint") && name.back() >= '1' && name.back() <= '7';
  return isSubByteInteger || std::ranges::count(kNames, name) > 0;
}

}  // namespace

constinit const std::remove_const_t<decltype(kTable)> kDTypes = kTable;

std::uint64_t highestInteger(DType dtype) {
  if (dtype == DType::UInt64) return std::numeric_limits<std::uint64_t>::max();
  if (dtype == DType::Int64) return std::numeric_limits<std::int64_t>::max();
  return static_cast<std::uint64_t>(info(dtype).highest);
}

DType partType(DType dtype) {
  switch (dtype) {
    case DType::Complex32: return DType::Float16;
    case DType::Complex64: return DType::Float32;
    case DType::Complex128: return DType::Float64;
    default: return dtype;
  }
}

DType parseDType(std::string_view name) {
  const std::string lower = lowerCased(name);
  const std::string_view bare = withoutPythonModule(lower);
  for (const DTypeInfo& known : kDTypes) {
    if (known.name == bare) return known.dtype;
  }
  for (const auto& [alias, dtype] : kAliases) {
    if (alias == bare) return dtype;
  }
  if (isUnreadTorchType(bare))
    throw Error(ErrorKind::Unsupported, fmt::format("tdscope does not read the dtype {}", bare));
  throw Error(ErrorKind::Argument, fmt::format("unknown dtype '{}'", name));
}

}  // namespace tdscope
