#pragma once
#include <optional>
#include <span>
#include <string_view>

#include "core/expression/computed.h"
#include "core/expression/exact_integers.h"
#include "core/expression/expression.h"

namespace tdscope {

/// Part of an expression. All that follows throws Error where the parts do not fit.
struct Term : Evaluated {
  std::optional<double> number;        ///< Set for a plain number, which takes on the type of what it meets.
  std::optional<ExactIntegers> exact;  ///< The same, for whole numbers that `values` may have rounded.
  std::optional<DType> torchType;      ///< What torch's result would be, if that is a float and `values` is worked out.
  bool isList = false;                 ///< Of numbers, which take on a type as a plain one does.

  [[nodiscard]] static Term ofNumber(double value);
  [[nodiscard]] static Term ofInteger(WideInteger value);
  /// From nested lists of numbers.
  [[nodiscard]] static Term ofList(const Json& list);
};

/// Rows meet rows. The dimensions after them broadcast by NumPy's rules.
[[nodiscard]] Term combine(Binary operation, const Term& a, const Term& b);
/// As in torch: logical for truths, and bit by bit for integers.
[[nodiscard]] Term combine(Bitwise operation, const Term& a, const Term& b);
[[nodiscard]] Term invert(const Term& a);
[[nodiscard]] Term transform(Unary operation, const Term& a);
/// It still varies by row if the index leaves the rows whole.
[[nodiscard]] Term subscript(const Term& a, const Index& index);
[[nodiscard]] Term callFunction(std::string_view name, std::span<const Term> arguments);

}  // namespace tdscope
