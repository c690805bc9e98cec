#pragma once
#include <string>

#include "core/expression/row_groups.h"
#include "core/tensor/tensor.h"

namespace tdscope {

// Tensors whose values are worked out a few thousand at a time, when read. They take their operands as analyses do: a
// bool is 0 or 1, and a complex value is its magnitude. The work is in float32 if that holds every operand exactly,
// else in float64, and so is the result unless it is a truth. Anything but zero is true, NaN too.

enum class Unary : std::uint8_t { Negate, Abs, Sqrt, Log, Exp, Relu, Not, IsNan, IsInf };
enum class Binary : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  FloorDivide,
  Modulo,
  Power,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  Equal,
  NotEqual,
  And,
  Or,
};
enum class Reduction : std::uint8_t { Sum, Mean, Min, Max, Norm, Any, All, Std, ArgMin, ArgMax };

[[nodiscard]] Tensor computed(Unary operation, const Tensor& a);
/// Of one shape.
[[nodiscard]] Tensor computed(Binary operation, const Tensor& a, const Tensor& b);
/// The number is rounded to the tensor's working type first, as torch does.
[[nodiscard]] Tensor computed(Binary operation, const Tensor& a, double b);
/// Over all dimensions after the first `keptRank`, in float64. NaN spreads.
[[nodiscard]] Tensor reduced(Reduction reduction, const Tensor& a, std::size_t keptRank);
[[nodiscard]] Tensor reduced(Reduction reduction, const Tensor& a, const RowGroups& rows);
[[nodiscard]] Tensor isAmong(const Tensor& a, std::vector<double> choices);
[[nodiscard]] Tensor asTruths(const Tensor& a);
/// Cast to a real type.
[[nodiscard]] Tensor asReals(const Tensor& a, DType dtype);
/// Reads all its values, of which there should be few.
[[nodiscard]] std::vector<double> readReals(const Tensor& a);
/// For each index of the first `keptRank` dimensions, whether any value under it differs. Integers are compared
/// exactly, and NaN equals NaN. The two have one shape.
[[nodiscard]] Tensor rowsDiffer(const Tensor& a, const Tensor& b, std::size_t keptRank);
/// The type that the work on such an operand is done in: float32 or float64.
[[nodiscard]] DType workingType(const Tensor& operand);
/// linear() along the last dimension. Throws Error if the shapes do not fit.
[[nodiscard]] Tensor computedLinear(const Tensor& input, const Tensor& weight, const Tensor& bias);

}  // namespace tdscope
