#pragma once
#include <vector>

#include "core/base/file.h"
#include "core/tensor/reading/blocks.h"

namespace tdscope {

/// For the reader of a tensor that is written. Each part leaves two edges in memory until the tensor is done.
inline constexpr std::int64_t kMostPartsOfOutput = 128;

struct PlacedTensor {
  Tensor values;
  std::int64_t byteOffset = 0;
};

// As copyToFile(), for an output that is about to be flushed. On a local disk, long runs go straight to it: that spares
// a copy, overlaps the disk's work with ours, and does not push the source out of the page cache.

void fillFile(const File& file, const std::vector<PlacedTensor>& tensors, const Job& job);

/// `reader` is of one view of that dtype. `observe` sees each of its blocks too.
void fillFile(const File& file, std::int64_t byteOffset, DType dtype, const BlockReader& reader,
              const BlockReader::Visit& observe, const Job& job);

}  // namespace tdscope
