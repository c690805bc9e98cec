#pragma once
#include <optional>
#include <span>
#include <string_view>

#include "core/expression/computed.h"
#include "core/expression/expression.h"

namespace tdscope {

/// Part of an expression. All that follows throws Error where the parts do not fit.
struct Term : Evaluated {
  std::optional<double> number;  ///< Set for a plain number, which takes on the type of what it meets.

  [[nodiscard]] static Term ofNumber(double value);
  /// From nested lists of numbers.
  [[nodiscard]] static Term ofList(const Json& list);
};

/// Rows meet rows. The dimensions after them broadcast by NumPy's rules.
[[nodiscard]] Term combine(Binary operation, const Term& a, const Term& b);
[[nodiscard]] Term transform(Unary operation, const Term& a);
/// It still varies by row if the index leaves the rows whole.
[[nodiscard]] Term subscript(const Term& a, const Index& index);
[[nodiscard]] Term callFunction(std::string_view name, std::span<const Term> arguments);

}  // namespace tdscope
