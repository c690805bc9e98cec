#pragma once
#include <memory>

#include "core/vocabulary/tensors/dtype.h"
#include "core/vocabulary/tensors/shape.h"

struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace tdscope {

/// Whether values are copied when they are handed over.
enum class Copying : std::uint8_t { Never, IfNeeded, Always };

/// Values in this process's memory, for another library to keep and to write into. No file changes if it does.
struct Handover {
  std::shared_ptr<void> first;
  DType dtype = DType::Float32;
  Shape shape;
  Shape strides;  ///< In elements.
  bool isCopy = false;
};

// The consumer must call the result's deleter.
[[nodiscard]] DLManagedTensor* asDLPack(Handover values);
[[nodiscard]] DLManagedTensorVersioned* asVersionedDLPack(Handover values);

// For one that no consumer has taken.
void discardDLPack(DLManagedTensor* tensor);
void discardDLPack(DLManagedTensorVersioned* tensor);

}  // namespace tdscope
