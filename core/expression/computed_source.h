#pragma once
#include <functional>
#include <vector>

#include "core/base/function_ref.h"
#include "core/expression/bounds.h"
#include "core/tensor/convert.h"
#include "core/tensor/reading/region_reader.h"

namespace tdscope {

/// How a computed tensor is made. Its elements come in groups: group i of the result needs only group i of each
/// operand.
struct Computation {
  std::vector<Tensor> operands;
  std::int64_t operandGroup = 1;
  std::int64_t resultGroup = 1;
  bool keepsZero = false;  ///< Operands of zero give zero, so their holes are the result's.
  /// Writes the result's elements for a few groups, given a reader of each operand and room that lasts between calls.
  using Compute =
      std::function<void(std::span<RegionReader> readers, Range groups, std::vector<double>& room, std::byte* out)>;
  Compute compute;
  /// Set where an operand's groups are not all `operandGroup` long: its positions that some groups need.
  std::function<Range(std::size_t operand, Range groups)> reach;
  /// Where it can be told: the bounds of the result, from those of its one or two operands.
  using Bounding = std::function<Bounds(const Bounds&, const Bounds&)>;
  Bounding bounds;
};

inline constexpr std::int64_t kComputedAtOnce = 4096;

[[nodiscard]] Tensor computedTensor(Computation computation, DType dtype, const Shape& shape);
/// One element for each row of `a`.
[[nodiscard]] Tensor computedOfRows(const Tensor& a, const RowGroups& rows, Computation::Compute compute, DType dtype,
                                    bool keepsZero);

template <typename T>
constexpr DType kDTypeOf = std::is_same_v<T, bool> ? DType::Bool
                                                   : (std::is_same_v<T, float> ? DType::Float32 : DType::Float64);

/// In place if they are of type T already, else in `room`.
template <typename T>
const T* readAs(RegionReader& reader, DType dtype, Range positions, double* room) {
  const std::byte* stored = reader.view(positions);
  if (dtype == kDTypeOf<T>) return reinterpret_cast<const T*>(stored);
  std::is_same_v<T, double>
      ? toReals(dtype, stored, room, positions.size())
      : convertValues(dtype, stored, DType::Float32, reinterpret_cast<std::byte*>(room), positions.size());
  return reinterpret_cast<const T*>(room);
}

/// What the tensor is a view of the result of; null if it is none. It lives as long as the tensor's source.
[[nodiscard]] const Computation* computationOf(const Tensor& tensor);
/// All of a result of computedTensor(), with this rule for its bounds.
[[nodiscard]] Tensor withBounds(const Tensor& result, Computation::Bounding bounds);

/// The tensors that `tensor` is worked out from, element by element. If it is no such result, that is `tensor` itself.
[[nodiscard]] std::vector<Tensor> elementwiseInputs(const Tensor& tensor);
/// The same work on a view of each of them, which is then that view of the result.
[[nodiscard]] Tensor withInputViews(const Tensor& tensor, FunctionRef<Tensor(const Tensor&)> view);

}  // namespace tdscope
