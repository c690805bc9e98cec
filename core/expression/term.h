#pragma once
#include <optional>
#include <span>
#include <string>

#include "core/expression/computed.h"
#include "core/expression/evaluated.h"
#include "core/expression/exact_integers.h"

namespace tdscope {

/// Part of an expression. All that follows throws Error where the parts do not fit.
struct Term : Evaluated {
  std::optional<double> number;  ///< Set for a plain number, which takes on the type of what it meets.

  std::optional<DType> torchType;  ///< What torch's result would be, if that is a float and `values` is worked out.
  bool isList = false;             ///< Of numbers, which take on a type as a plain one does.

  [[nodiscard]] static Term ofNumber(double value);
  [[nodiscard]] static Term ofInteger(WideInteger value);
  /// From nested lists of numbers.
  [[nodiscard]] static Term ofList(const Json& list);
  /// A result that was worked out both in floating point, which is quicker, and maybe exactly.
  [[nodiscard]] static Term bestOf(const Tensor& floating, const std::optional<ExactIntegers>& exact, int operandBits,
                                   std::size_t batchRank);

  /// Empty unless its values are whole numbers.
  [[nodiscard]] std::optional<ExactIntegers> exactValues() const;
  /// Empty unless that is a float.
  [[nodiscard]] std::optional<DType> typeInTorch() const;
  void requireNumbers() const;
  /// This term, which was worked out from `model` element by element, with its rows and its origin.
  [[nodiscard]] Term placedLike(const Evaluated& model) const;
};

/// Of a result that is worked out from operands of these types. torch does no arithmetic in float8.
[[nodiscard]] std::optional<DType> torchResultType(std::optional<DType> a, std::optional<DType> b = std::nullopt);
/// Rounds a constant, and what it is compared with, to the dtype that the latter has in torch.
void roundAsTorchDoes(Term& constant, Term& other);

/// Gives one shape to all but plain numbers. Rows meet rows, and the dimensions after them broadcast by NumPy's rules.
/// Returns the one that best stands for the result's origin.
Term spreadAlike(std::span<Term> terms);

[[nodiscard]] Term combine(Binary operation, const Term& a, const Term& b);
/// As in torch: logical for truths, and bit by bit for integers.
[[nodiscard]] Term combine(Bitwise operation, const Term& a, const Term& b);
[[nodiscard]] Term invert(const Term& a);
[[nodiscard]] Term transform(Unary operation, const Term& a);
/// It still varies by row if the index leaves the rows whole.
[[nodiscard]] Term subscript(const Term& a, const Index& index);

}  // namespace tdscope
