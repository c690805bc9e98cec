#pragma once
#include <functional>
#include <vector>

#include "core/base/function_ref.h"
#include "core/tensor/region_reader.h"

namespace tdscope {

/// How a computed tensor is made. Its elements come in groups: group i of the result needs only group i of each
/// operand.
struct Computation {
  std::vector<Tensor> operands;
  std::int64_t operandGroup = 1;
  std::int64_t resultGroup = 1;
  bool keepsZero = false;  ///< Operands of zero give zero, so their holes are the result's.
  /// Writes the result's elements for a few groups, given a reader of each operand and room that lasts between calls.
  std::function<void(std::span<RegionReader> readers, Range groups, std::vector<double>& room, std::byte* out)> compute;
};

inline constexpr std::int64_t kComputedAtOnce = 4096;

[[nodiscard]] Tensor computedTensor(Computation computation, DType dtype, const Shape& shape);

/// The tensors that `tensor` is worked out from, element by element. If it is no such result, that is `tensor` itself.
[[nodiscard]] std::vector<Tensor> elementwiseInputs(const Tensor& tensor);
/// The same work on a view of each of them, which is then that view of the result.
[[nodiscard]] Tensor withInputViews(const Tensor& tensor, FunctionRef<Tensor(const Tensor&)> view);

}  // namespace tdscope
