#pragma once
#include <cstdint>
#include <optional>

#include "core/dict/dataset.h"
#include "core/vocabulary/subject.h"

namespace tdscope {

/// Touches no disk. Throws Error for a wrong key or index.
[[nodiscard]] Subject describe(const Dataset& dataset, const Selection& selection);
/// The same, but it reads the first bytes of a uint8 leaf, to tell whether its rows are pictures. Blocks.
[[nodiscard]] Subject describeWithPictures(const Dataset& dataset, const Selection& selection);

/// The matrix that Subject::columnCount() speaks of.
[[nodiscard]] Tensor asMatrix(const Tensor& values);

}  // namespace tdscope
