#pragma once
#include <optional>

#include "core/expression/computed.h"
#include "core/vocabulary/tensors/scalar.h"

namespace tdscope {

// Ids and timestamps go past 2^53, where float64 no longer tells neighbours apart. So integers are also worked out in
// 128 bits, when read. Nothing can overflow: an operation whose result might is not offered.

using WideInteger = __int128_t;

/// What whole numbers are stored and shown as. A result has the latest kind of its operands.
enum class WholeKind : std::uint8_t { Int64, UInt64, Real };

struct ExactIntegers {
  /// Of an integer dtype or, for a result, of 16-byte items that only the functions below can read. It takes any view.
  Tensor items;
  int bits = 0;                         ///< No magnitude reaches 2^bits.
  std::optional<WideInteger> constant;  ///< Set if all are this one.
  WholeKind kind = WholeKind::Int64;    ///< `Real` for a constant such as 2.0.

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
/// As int64 or uint64, going by their kind. Reading one that this cannot hold is an Error.
[[nodiscard]] Tensor asWholeNumbers(const ExactIntegers& a);
/// As `dtype`, which is one of those two. One that it cannot hold becomes the nearest that it can.
[[nodiscard]] Tensor clampedTo(const ExactIntegers& a, DType dtype);
/// An integer if 64 bits hold it, else the nearest double.
[[nodiscard]] Scalar scalarOf(WideInteger value);
/// One of the items that wideItems() gives.
[[nodiscard]] WideInteger loadWide(const std::byte* items, std::int64_t place);
/// The opposite: a copy of these values.
[[nodiscard]] ExactIntegers exactCopyOf(std::span<const WideInteger> values, WholeKind kind);

}  // namespace tdscope
