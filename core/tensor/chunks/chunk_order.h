#pragma once
#include "core/tensor/chunks/chunk_view.h"

namespace tdscope {

/// The elements of a tensor as one dimension, chunk after chunk, and within each chunk as they are stored. `view` is
/// the tensor's own.
[[nodiscard]] Tensor chunkByChunk(const Tensor& tensor, const ChunkView& view);

}  // namespace tdscope
