#include "core/tensor/promotion.h"

#include <utility>

namespace tdscope {
namespace {

DType signedOfSize(std::int64_t bytes) {
  if (bytes <= 2) return DType::Int16;
  return bytes == 4 ? DType::Int32 : DType::Int64;
}

DType complexOfPart(DType part) {
  if (part == DType::Float16) return DType::Complex32;
  return part == DType::Float64 ? DType::Complex128 : DType::Complex64;
}

}  // namespace

DType promoted(DType a, DType b) {
  if (a == b) return a;
  if (info(a).kind < info(b).kind) std::swap(a, b);
  if (isComplex(a)) return complexOfPart(promoted(partType(a), partType(b)));
  if (info(a).kind == DTypeClass::Signed && info(b).kind == DTypeClass::Unsigned)
    return itemBytes(a) > itemBytes(b) ? a : signedOfSize(2 * itemBytes(b));
  if (info(a).kind != info(b).kind) return a;
  if (itemBytes(a) == itemBytes(b)) return DType::Float32;  // two narrow floats, neither of which holds the other
  return itemBytes(a) > itemBytes(b) ? a : b;
}

}  // namespace tdscope
