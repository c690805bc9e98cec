#pragma once
#include <functional>
#include <vector>

#include "core/expression/row_groups.h"
#include "core/tensor/tensor.h"

namespace tdscope {

// Tensors that take their operands' items as they are, of any dtype, in another order. They are made when read.

/// Each row of `a`, repeated until it fills that row of `rows`. The result has one dimension.
[[nodiscard]] Tensor repeatedInRows(const Tensor& a, const RowGroups& rows);
/// Each part is cut into `rowCount` rows, and those of one number are joined. The result has one dimension.
[[nodiscard]] Tensor joinedInRows(std::vector<Tensor> parts, std::int64_t rowCount);
/// In C order, each item moves `count` places on, and the last ones come round to the front.
[[nodiscard]] Tensor rotated(const Tensor& a, std::int64_t count);
/// A step whose predecessor in its episode lies elsewhere than just before it. Both are positions of rows in C order.
struct StepJump {
  std::int64_t step = 0;
  std::int64_t previous = 0;
};
/// Gives them by rising step. It may block, and is safe on any thread.
using StepJumps = std::function<const std::vector<StepJump>&()>;
/// `usual`, but at each jump's step the row of `a` at its predecessor. Rows have `width` items.
[[nodiscard]] Tensor withJumps(const Tensor& usual, const Tensor& a, std::int64_t width, StepJumps jumps);
/// `a` where the bool `condition` is true, and `b` elsewhere. All have one shape, and those two one dtype.
[[nodiscard]] Tensor chosenWhere(const Tensor& condition, const Tensor& a, const Tensor& b);
/// 0, 1, 2, ... in C order, as int64.
[[nodiscard]] Tensor positionsIn(const Shape& shape);

}  // namespace tdscope
