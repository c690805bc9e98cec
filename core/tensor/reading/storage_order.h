#pragma once
#include <vector>

#include "core/tensor/tensor.h"

namespace tdscope {

// Reading a transposed or Fortran-order tensor in C order jumps through its file. A scan that does not mind the order
// permutes it first, and then reads the bytes as they lie.

/// The dimensions from the widest stride to the narrowest, for permuted(). Those of one element, and those that are
/// broadcast, keep their places; all do if any is gathered.
[[nodiscard]] std::vector<std::size_t> storageOrder(const Tensor& tensor);
/// The same elements in that order, as a view.
[[nodiscard]] Tensor inStorageOrder(const Tensor& tensor);
/// The same, but those of a chunked source go chunk by chunk, and so lose their shape.
[[nodiscard]] Tensor inAnyOrder(const Tensor& tensor);

/// Source::nextChunkBoundary() for the C-order positions of a view.
[[nodiscard]] std::int64_t nextChunkBoundary(const Tensor& tensor, std::int64_t position);

}  // namespace tdscope
