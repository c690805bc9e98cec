#pragma once
#include <memory>
#include <optional>

#include "core/vocabulary/tensors/dtype.h"
#include "core/vocabulary/tensors/shape.h"

struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace tdscope {

/// Whether values are copied when they are handed over.
enum class Copying : std::uint8_t { Never, IfNeeded, Always };

/// Values for another library of this process to keep. No file changes if it writes into them.
struct Handover {
  std::shared_ptr<void> first;
  DType dtype = DType::Float32;
  Shape shape;
  Shape strides;  ///< In elements.
  bool isCopy = false;
  std::optional<int> gpu;   ///< Set if `first` is an address on that CUDA device.
  bool isReadOnly = false;  ///< A write would fault.
};

// The consumer must call the result's deleter.
[[nodiscard]] DLManagedTensor* asDLPack(Handover values);
[[nodiscard]] DLManagedTensorVersioned* asVersionedDLPack(Handover values);

// For one that no consumer has taken.
void discardDLPack(DLManagedTensor* tensor);
void discardDLPack(DLManagedTensorVersioned* tensor);

}  // namespace tdscope
