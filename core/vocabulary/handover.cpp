#include "core/vocabulary/handover.h"

#include <dlpack/dlpack.h>

#include <cstddef>

namespace tdscope {
namespace {

// What DLPack has gained since 0.6, the oldest version of its header that we build with.
constexpr std::uint8_t kBoolCode = 6;
constexpr std::uint8_t kFloat8E4M3FnCode = 10;  // the other four follow in the order of DType
constexpr std::uint64_t kReadOnlyFlag = 1;
constexpr std::uint64_t kIsCopiedFlag = 2;

struct VersionedTensor {
  std::uint32_t major = 1;
  std::uint32_t minor = 1;  // the first with the 8-bit floats
  void* owner = nullptr;
  void (*deleter)(VersionedTensor*) = nullptr;
  std::uint64_t flags = 0;
  DLTensor tensor{};
};

#ifdef DLPACK_MAJOR_VERSION
static_assert(DLPACK_MAJOR_VERSION == 1 && sizeof(VersionedTensor) == sizeof(DLManagedTensorVersioned) &&
              offsetof(VersionedTensor, flags) == offsetof(DLManagedTensorVersioned, flags) &&
              offsetof(VersionedTensor, tensor) == offsetof(DLManagedTensorVersioned, dl_tensor) &&
              kIsCopiedFlag == DLPACK_FLAG_BITMASK_IS_COPIED && kReadOnlyFlag == DLPACK_FLAG_BITMASK_READ_ONLY);
#endif

DLDataType dlpackType(DType dtype) {
  const auto withCode = [&](int code) {
    return DLDataType{static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * itemBytes(dtype)), 1};
  };
  switch (info(dtype).kind) {
    case DTypeClass::Bool: return withCode(kBoolCode);
    case DTypeClass::Unsigned: return withCode(kDLUInt);
    case DTypeClass::Signed: return withCode(kDLInt);
    case DTypeClass::Complex: return withCode(kDLComplex);
    case DTypeClass::Float: break;
  }
  if (itemBytes(dtype) > 1) return withCode(dtype == DType::BFloat16 ? kDLBfloat : kDLFloat);
  return withCode(kFloat8E4M3FnCode + static_cast<int>(dtype) - static_cast<int>(DType::Float8E4M3Fn));
}

/// The offset goes into the pointer, since some consumers ignore the field for it.
DLTensor dlTensorOver(Handover& values) {
  return {values.first.get(),
          {values.gpu ? kDLCUDA : kDLCPU, values.gpu.value_or(0)},
          static_cast<int>(values.shape.size()),
          dlpackType(values.dtype),
          values.shape.data(),
          values.strides.data(),
          0};
}

template <typename Managed>
struct Owner {
  Handover values;
  Managed managed{};
};

}  // namespace

DLManagedTensor* asDLPack(Handover values) {
  using Own = Owner<DLManagedTensor>;
  auto* own = new Own{std::move(values)};
  own->managed = {dlTensorOver(own->values), own,
                  [](DLManagedTensor* self) { delete static_cast<Own*>(self->manager_ctx); }};
  return &own->managed;
}

DLManagedTensorVersioned* asVersionedDLPack(Handover values) {
  using Own = Owner<VersionedTensor>;
  auto* own = new Own{std::move(values)};
  own->managed = {.owner = own,
                  .deleter = [](VersionedTensor* self) { delete static_cast<Own*>(self->owner); },
                  .flags = (own->values.isCopy ? kIsCopiedFlag : 0) | (own->values.isReadOnly ? kReadOnlyFlag : 0),
                  .tensor = dlTensorOver(own->values)};
  return reinterpret_cast<DLManagedTensorVersioned*>(&own->managed);
}

void discardDLPack(DLManagedTensor* tensor) { tensor->deleter(tensor); }

void discardDLPack(DLManagedTensorVersioned* tensor) {
  auto* own = reinterpret_cast<VersionedTensor*>(tensor);
  own->deleter(own);
}

}  // namespace tdscope
