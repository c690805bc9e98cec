#include "core/tensor/reading/load_scalar.h"

#include "core/tensor/convert.h"

namespace tdscope {
namespace {

template <typename T>
T loadAs(DType wanted, DType dtype, const std::byte* bytes) {
  T value{};
  convertValues(dtype, bytes, wanted, reinterpret_cast<std::byte*>(&value), 1);
  return value;
}

}  // namespace

Scalar loadScalar(DType dtype, const std::byte* bytes) {
  const bool wide = partType(dtype) == DType::Float64;
  switch (info(dtype).kind) {
    case DTypeClass::Bool: return *bytes != std::byte{0};
    case DTypeClass::Unsigned: return loadAs<std::uint64_t>(DType::UInt64, dtype, bytes);
    case DTypeClass::Signed: return loadAs<std::int64_t>(DType::Int64, dtype, bytes);
    case DTypeClass::Float:
      return wide ? Scalar(loadAs<double>(dtype, dtype, bytes)) : loadAs<float>(DType::Float32, dtype, bytes);
    case DTypeClass::Complex: break;
  }
  return wide ? Scalar(loadAs<Complex<double>>(dtype, dtype, bytes))
              : loadAs<Complex<float>>(DType::Complex64, dtype, bytes);
}

}  // namespace tdscope
