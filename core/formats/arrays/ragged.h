#pragma once
#include <optional>
#include <vector>

#include "core/dict/jagged.h"

namespace tdscope {

// torch's jagged layout. Both block, and throw Error.

/// All of a table of offsets or sizes, within the limit on metadata.
[[nodiscard]] std::vector<std::int64_t> readIntegers(const Tensor& table);

/// `values` cut at `offsets`, each part as long as `lengths` says or else up to the next. `raggedDim` counts the
/// dimension of the components too, which `values` lacks.
[[nodiscard]] Jagged cutByOffsets(const Tensor& values, const Tensor& offsets, const std::optional<Tensor>& lengths,
                                  std::int64_t raggedDim);

}  // namespace tdscope
