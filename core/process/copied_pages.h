#pragma once
#include "core/vocabulary/requests/sharing.h"

namespace tdscope {

/// How many bytes of a tensor in a copy-on-write mapping lie in pages that a write has copied. A page that it shares
/// with a neighbour counts only if the tensor's part differs from `file`, where its first element is at
/// `fileByteOffset`, or if that is empty. Throws Error if the kernel does not tell.
[[nodiscard]] std::int64_t countCopiedBytes(const HeldTensor& tensor, const std::string& file,
                                            std::int64_t fileByteOffset);

}  // namespace tdscope
