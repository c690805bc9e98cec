#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/job.h"
#include "core/tensor/tensor.h"

namespace tdscope {

/// Where the bytes that a mapped view spans are now.
struct Residency {
  Range fileBytes;
  std::int64_t fileByteSize = 0;
  std::int64_t fileAllocatedBytes = 0;
  /// Equal stretches of the view, each with the fraction of it that is on disk (not a hole), or in memory.
  std::vector<float> onDisk;
  std::vector<float> inMemory;  ///< Empty where the kernel will not say: for a file we neither own nor may write.
  std::int64_t onDiskBytes = 0;
  std::int64_t inMemoryBytes = 0;
  bool sampled = false;  ///< What is in memory was estimated from a sample of pages.
};

// These block, and throw Error and Cancelled. None changes the file.

/// Empty for a tensor that has no file. Reads no value.
[[nodiscard]] std::optional<Residency> measureResidency(const Tensor& tensor, std::size_t stretches,
                                                        const Job& job = {});
/// Brings the view's pages into the page cache, holes apart. Refuses more than free memory holds.
void prefetch(const Tensor& tensor, const Job& job = {});
/// Asks the kernel to drop the view's pages. Those that another process maps, or has not flushed yet, stay.
void evict(const Tensor& tensor);

}  // namespace tdscope
