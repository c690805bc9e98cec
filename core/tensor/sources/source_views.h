#pragma once
#include <string>

#include "core/tensor/tensor.h"

namespace tdscope {

/// Part of a source, which stays mapped if the whole is. Throws Error if it reaches outside.
[[nodiscard]] SourcePtr sliceSource(const SourcePtr& source, std::int64_t byteOffset, std::int64_t byteSize);

/// A big-endian source of `dtype` values, turned round as it is read. One-byte types come back as they are.
[[nodiscard]] SourcePtr byteSwapped(const SourcePtr& source, DType dtype);

/// A verified copy of some bytes, for headers and indexes. Blocks. Throws Error if they lie outside.
[[nodiscard]] std::string readBytes(const SourcePtr& source, std::int64_t byteOffset, std::int64_t byteSize);

}  // namespace tdscope
