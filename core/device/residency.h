#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/job.h"
#include "core/tensor/tensor.h"

namespace tdscope {

// These block, and throw Error and Cancelled. None changes the file.

/// Empty for a tensor that has no file. Reads no value.
[[nodiscard]] std::optional<Residency> measureResidency(const Tensor& tensor, std::size_t stretches,
                                                        const Job& job = {});
/// Brings the view's pages into the page cache, holes apart. Refuses more than free memory holds.
void prefetch(const Tensor& tensor, const Job& job = {});
/// Asks the kernel to drop the view's pages. Those that another process maps, or has not flushed yet, stay.
void evict(const Tensor& tensor);

}  // namespace tdscope
