#pragma once
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace tdscope {

enum class DType : std::uint8_t {
  Bool,
  UInt8,
  Int8,
  UInt16,
  Int16,
  UInt32,
  Int32,
  UInt64,
  Int64,
  Float8E4M3Fn,
  Float8E4M3Fnuz,
  Float8E5M2,
  Float8E5M2Fnuz,
  Float8E8M0Fnu,
  Float16,
  BFloat16,
  Float32,
  Float64,
  Complex32,
  Complex64,
  Complex128,
};

enum class DTypeClass : std::uint8_t { Bool, Unsigned, Signed, Float, Complex };

struct DTypeInfo {
  DType dtype;
  std::string_view name;  ///< torch's, without "torch."
  DTypeClass kind;
  std::int64_t byteSize;
  /// The finite range; for a complex type, that of each part. Only the highest int64 and uint64 are rounded, up to 2^63
  /// and 2^64. highestInteger() is exact.
  double lowest;
  double highest;
};

extern const std::array<DTypeInfo, static_cast<std::size_t>(DType::Complex128) + 1> kDTypes;

[[nodiscard]] inline std::span<const DTypeInfo> allDTypes() { return kDTypes; }
[[nodiscard]] inline const DTypeInfo& info(DType dtype) { return allDTypes()[static_cast<std::size_t>(dtype)]; }
[[nodiscard]] inline std::string_view dtypeName(DType dtype) { return info(dtype).name; }
[[nodiscard]] inline std::int64_t itemBytes(DType dtype) { return info(dtype).byteSize; }
[[nodiscard]] inline bool isFloating(DType dtype) { return info(dtype).kind == DTypeClass::Float; }
[[nodiscard]] inline bool isComplex(DType dtype) { return info(dtype).kind == DTypeClass::Complex; }
/// Bool counts as an integer.
/// Whether float32 holds each of its values exactly.
[[nodiscard]] inline bool fitsFloat32(DType dtype) { return itemBytes(dtype) <= 2 || dtype == DType::Float32; }
[[nodiscard]] inline bool isIntegral(DType dtype) { return !isFloating(dtype) && !isComplex(dtype); }
/// The largest value of an integral type.
[[nodiscard]] std::uint64_t highestInteger(DType dtype);
/// The type of a complex value's parts; any other type is its own.
[[nodiscard]] DType partType(DType dtype);

/// Takes torch's names and the usual aliases ("half", "fp16"), with or without "torch." or "np.". Throws Error for any
/// other, which is of the kind Unsupported for torch's quantized and sub-byte types.
[[nodiscard]] DType parseDType(std::string_view name);

}  // namespace tdscope
