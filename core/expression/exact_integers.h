#pragma once
#include <optional>

#include "core/expression/computed.h"

namespace tdscope {

// Ids and timestamps go past 2^53, where float64 no longer tells neighbours apart. So integers are also worked out in
// 128 bits, when read. Nothing can overflow: an operation whose result might is not offered.

using WideInteger = __int128_t;

struct ExactIntegers {
  /// Of an integer dtype or, for a result, of 16-byte items that only the functions below can read. It takes any view.
  Tensor items;
  int bits = 0;                         ///< No magnitude reaches 2^bits.
  std::optional<WideInteger> constant;  ///< Set if all are this one.

  /// Empty unless the tensor is of an integer dtype, or bool.
  [[nodiscard]] static std::optional<ExactIntegers> of(const Tensor& tensor);
  [[nodiscard]] static ExactIntegers ofConstant(WideInteger value);
};

enum class Bitwise : std::uint8_t { And, Or, Xor };

// Each is empty if the result is not a whole number, or could be too large. Operands are of one shape, or constants.

[[nodiscard]] std::optional<ExactIntegers> exactResult(Binary operation, const ExactIntegers& a,
                                                       const ExactIntegers& b);
[[nodiscard]] std::optional<ExactIntegers> exactResult(Bitwise operation, const ExactIntegers& a,
                                                       const ExactIntegers& b);
[[nodiscard]] std::optional<ExactIntegers> exactResult(Unary operation, const ExactIntegers& a);
[[nodiscard]] std::optional<ExactIntegers> exactResult(Reduction reduction, const ExactIntegers& a,
                                                       const RowGroups& rows);

/// Its items, in 16 bytes each.
[[nodiscard]] Tensor wideItems(const ExactIntegers& a);
/// As bool. It reads all of `choices`.
[[nodiscard]] Tensor exactIsAmong(const ExactIntegers& a, const ExactIntegers& choices);

[[nodiscard]] bool isComparison(Binary operation);
/// As bool.
[[nodiscard]] Tensor exactComparison(Binary comparison, const ExactIntegers& a, const ExactIntegers& b);
/// The nearest float32 or float64, or the lowest 64 bits as int64.
[[nodiscard]] Tensor narrowed(const ExactIntegers& a, DType dtype);

}  // namespace tdscope
