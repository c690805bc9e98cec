#include "core/expression/exact_integers.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "core/base/error.h"
#include "core/expression/computed_source.h"
#include "core/tensor/convert.h"

namespace tdscope {
namespace {

constexpr int kMostBits = 126;
constexpr DType kWideItems = DType::Complex128;  // only for its size

/// Up to kComputedAtOnce items of one operand.
class WideValues {
 public:
  /// `room` has space for that many int64.
  WideValues(RegionReader& reader, DType dtype, Range positions, double* room)
      : m_bytes(reader.view(positions)), m_dtype(dtype) {
    if (itemBytes(dtype) >= 8) return;
    convertValues(dtype, m_bytes, DType::Int64, reinterpret_cast<std::byte*>(room), positions.size());
    m_bytes = reinterpret_cast<const std::byte*>(room);
  }

  WideInteger operator[](std::int64_t i) const {
    if (m_dtype == kWideItems) return loadWide(m_bytes, i);
    return m_dtype == DType::UInt64 ? WideInteger{load<std::uint64_t>(i)} : WideInteger{load<std::int64_t>(i)};
  }

 private:
  template <typename T>
  [[nodiscard]] T load(std::int64_t i) const {
    T value{};
    std::memcpy(&value, m_bytes + i * std::int64_t{sizeof value}, sizeof value);
    return value;
  }

  const std::byte* m_bytes;
  DType m_dtype;
};

template <typename T>
void storeItem(std::byte* out, std::int64_t i, T value) {
  std::memcpy(out + i * std::int64_t{sizeof value}, &value, sizeof value);
}

template <typename Function>
Tensor exactOfEach(const Tensor& a, DType resultType, Function function) {
  const auto compute = [function, dtype = a.dtype()](std::span<RegionReader> readers, Range positions,
                                                     std::vector<double>& room, std::byte* out) {
    room.resize(kComputedAtOnce);
    const WideValues values(readers[0], dtype, positions, room.data());
    for (std::int64_t i = 0; i < positions.size(); ++i) storeItem(out, i, function(values[i]));
  };
  return computedTensor({.operands = {a}, .keepsZero = function(0) == 0, .compute = compute}, resultType, a.shape());
}

template <typename Function>
Tensor exactOfPairs(const ExactIntegers& a, const ExactIntegers& b, DType resultType, Function function) {
  if (b.constant)
    return exactOfEach(a.items, resultType, [function, y = *b.constant](WideInteger x) { return function(x, y); });
  if (a.constant)
    return exactOfEach(b.items, resultType, [function, x = *a.constant](WideInteger y) { return function(x, y); });
  const auto compute = [function, left = a.items.dtype(), right = b.items.dtype()](
                           std::span<RegionReader> readers, Range positions, std::vector<double>& room,
                           std::byte* out) {
    room.resize(2 * kComputedAtOnce);
    const WideValues xs(readers[0], left, positions, room.data());
    const WideValues ys(readers[1], right, positions, room.data() + kComputedAtOnce);
    for (std::int64_t i = 0; i < positions.size(); ++i) storeItem(out, i, function(xs[i], ys[i]));
  };
  return computedTensor({.operands = {a.items, b.items}, .keepsZero = function(0, 0) == 0, .compute = compute},
                        resultType, a.items.shape());
}

using WideOperation = WideInteger (*)(WideInteger, WideInteger);

std::optional<ExactIntegers> applied(WideOperation function, const ExactIntegers& a, const ExactIntegers& b, int bits) {
  if (bits > kMostBits) return std::nullopt;
  ExactIntegers result = a.constant && b.constant ? ExactIntegers::ofConstant(function(*a.constant, *b.constant))
                                                  : ExactIntegers{exactOfPairs(a, b, kWideItems, function), bits};
  result.kind = std::max(a.kind, b.kind);
  return result;
}

/// With the sign of the divisor, as in Python.
WideInteger wideModulo(WideInteger x, WideInteger y) {
  const WideInteger rest = x % y;
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

WideInteger widePower(WideInteger base, WideInteger exponent) {
  WideInteger result = 1;
  for (; exponent > 0; --exponent) result *= base;
  return result;
}

}  // namespace

std::optional<ExactIntegers> ExactIntegers::of(const Tensor& tensor) {
  if (!isIntegral(tensor.dtype())) return std::nullopt;
  return ExactIntegers{tensor, tensor.dtype() == DType::Bool ? 1 : 8 * static_cast<int>(itemBytes(tensor.dtype())),
                       std::nullopt, tensor.dtype() == DType::UInt64 ? WholeKind::UInt64 : WholeKind::Int64};
}

ExactIntegers ExactIntegers::ofConstant(WideInteger value) {
  int bits = 0;
  for (WideInteger rest = value; rest != 0; rest /= 2) ++bits;
  return {Tensor::copyOf(std::as_bytes(std::span(&value, 1)), kWideItems, {}), bits, value};
}

std::optional<ExactIntegers> exactResult(Binary operation, const ExactIntegers& a, const ExactIntegers& b) {
  const int wider = std::max(a.bits, b.bits);
  // Only float64 has a value for a division by zero.
  const bool divides = b.constant && *b.constant != 0;
  switch (operation) {
    case Binary::Add: return applied([](WideInteger x, WideInteger y) { return x + y; }, a, b, wider + 1);
    case Binary::Subtract: return applied([](WideInteger x, WideInteger y) { return x - y; }, a, b, wider + 1);
    case Binary::Multiply: return applied([](WideInteger x, WideInteger y) { return x * y; }, a, b, a.bits + b.bits);
    case Binary::Modulo: return divides ? applied(wideModulo, a, b, b.bits) : std::nullopt;
    case Binary::FloorDivide:
      if (!divides) return std::nullopt;
      return applied([](WideInteger x, WideInteger y) { return (x - wideModulo(x, y)) / y; }, a, b, wider + 1);
    case Binary::Power:
      if (!a.constant || !b.constant || *b.constant < 0 || *b.constant > kMostBits) return std::nullopt;
      return applied(widePower, a, b, a.bits * static_cast<int>(*b.constant));
    default: return std::nullopt;
  }
}

std::optional<ExactIntegers> exactResult(Bitwise operation, const ExactIntegers& a, const ExactIntegers& b) {
  const int bits = std::max(a.bits, b.bits) + 1;
  if (operation == Bitwise::And) return applied([](WideInteger x, WideInteger y) { return x & y; }, a, b, bits);
  if (operation == Bitwise::Or) return applied([](WideInteger x, WideInteger y) { return x | y; }, a, b, bits);
  return applied([](WideInteger x, WideInteger y) { return x ^ y; }, a, b, bits);
}

std::optional<ExactIntegers> exactResult(Unary operation, const ExactIntegers& a) {
  const ExactIntegers zero = ExactIntegers::ofConstant(0);
  switch (operation) {
    case Unary::Negate: return applied([](WideInteger x, WideInteger) { return -x; }, a, zero, a.bits);
    case Unary::Abs: return applied([](WideInteger x, WideInteger) { return x < 0 ? -x : x; }, a, zero, a.bits);
    case Unary::Relu: return applied([](WideInteger x, WideInteger y) { return std::max(x, y); }, a, zero, a.bits);
    default: return std::nullopt;
  }
}

std::optional<ExactIntegers> exactResult(Reduction reduction, const ExactIntegers& a, const RowGroups& rows) {
  const bool isPlace = reduction == Reduction::ArgMin || reduction == Reduction::ArgMax;
  const bool isSum = reduction == Reduction::Sum;
  const bool takesLeast = reduction == Reduction::Min || reduction == Reduction::ArgMin;
  const auto countBits =
      static_cast<int>(std::bit_width(static_cast<std::uint64_t>(rows.starts ? a.items.elementCount() : rows.width)));
  const int bits = isPlace ? countBits : a.bits + (isSum ? countBits : 0);
  const bool isWhole = isSum || isPlace || reduction == Reduction::Min || reduction == Reduction::Max;
  if (!isWhole || (!isSum && rows.hasEmptyRow()) || bits > kMostBits) return std::nullopt;
  const auto compute = [=, dtype = a.items.dtype()](std::span<RegionReader> readers, Range some,
                                                    std::vector<double>& room, std::byte* out) {
    room.resize(kComputedAtOnce);
    std::optional<WideValues> values;
    Range held;
    for (std::int64_t row = some.begin; row < some.end; ++row) {
      const Range own = rows.positionsOf(row);
      WideInteger total = 0;
      std::int64_t place = 0;
      for (std::int64_t at = own.begin; at < own.end; ++at) {
        if (at >= held.end) {
          held = {at, std::min(at + kComputedAtOnce, rows.startOf(some.end))};
          values.emplace(readers[0], dtype, held, room.data());
        }
        const WideInteger x = (*values)[at - held.begin];
        if (isSum) {
          total += x;
        } else if (at == own.begin || (takesLeast ? x < total : x > total)) {
          total = x;
          place = at - own.begin;
        }
      }
      storeItem(out, row - some.begin, isPlace ? WideInteger{place} : total);
    }
  };
  return ExactIntegers{computedOfRows(a.items, rows, compute, kWideItems, true), bits, std::nullopt,
                       isPlace ? WholeKind::Int64 : a.kind};
}

Tensor wideItems(const ExactIntegers& a) {
  return a.items.dtype() == kWideItems ? a.items : exactOfEach(a.items, kWideItems, [](WideInteger x) { return x; });
}

Tensor exactIsAmong(const ExactIntegers& a, const ExactIntegers& choices) {
  const auto sorted = std::make_shared<std::vector<WideInteger>>(choices.items.elementCount());
  std::ranges::copy(readAll(wideItems(choices)), reinterpret_cast<std::byte*>(sorted->data()));
  std::ranges::sort(*sorted);
  return exactOfEach(a.items, DType::Bool, [sorted](WideInteger x) { return std::ranges::binary_search(*sorted, x); });
}

bool isComparison(Binary operation) { return operation >= Binary::Less && operation <= Binary::NotEqual; }

Tensor exactComparison(Binary comparison, const ExactIntegers& a, const ExactIntegers& b) {
  const bool ifLess = comparison == Binary::Less || comparison == Binary::LessOrEqual || comparison == Binary::NotEqual;
  const bool ifMore =
      comparison == Binary::Greater || comparison == Binary::GreaterOrEqual || comparison == Binary::NotEqual;
  const bool ifEqual =
      comparison == Binary::LessOrEqual || comparison == Binary::GreaterOrEqual || comparison == Binary::Equal;
  const auto compare = [=](WideInteger x, WideInteger y) { return x < y ? ifLess : (x > y ? ifMore : ifEqual); };
  // A constant is no operand.
  const auto bounds = [comparison, left = a.constant, right = b.constant](const Bounds& first, const Bounds& second) {
    if (right) return boundsOf(comparison, first, Bounds::around(static_cast<double>(*right)));
    return left ? boundsOf(comparison, Bounds::around(static_cast<double>(*left)), first)
                : boundsOf(comparison, first, second);
  };
  return withBounds(exactOfPairs(a, b, DType::Bool, compare), bounds);
}

Tensor asWholeNumbers(const ExactIntegers& a) {
  const auto checked = [&]<typename Whole>(Whole, DType dtype) {
    return exactOfEach(a.items, dtype, [dtype](WideInteger x) {
      if (x == static_cast<Whole>(x)) return static_cast<Whole>(x);
      throw Error(ErrorKind::Refused, "a whole number does not fit " + std::string(dtypeName(dtype)) +
                                          "; divide by 1 for the nearest float");
    });
  };
  return a.kind == WholeKind::UInt64 ? checked(std::uint64_t(), DType::UInt64) : checked(std::int64_t(), DType::Int64);
}

Tensor clampedTo(const ExactIntegers& a, DType dtype) {
  const auto clamped = [&]<typename Whole>(Whole) {
    return exactOfEach(a.items, dtype, [](WideInteger x) {
      return static_cast<Whole>(
          std::clamp<WideInteger>(x, std::numeric_limits<Whole>::min(), std::numeric_limits<Whole>::max()));
    });
  };
  return dtype == DType::UInt64 ? clamped(std::uint64_t()) : clamped(std::int64_t());
}

Scalar scalarOf(WideInteger value) {
  if (value == static_cast<std::int64_t>(value)) return static_cast<std::int64_t>(value);
  if (value == static_cast<std::uint64_t>(value)) return static_cast<std::uint64_t>(value);
  return static_cast<double>(value);
}

WideInteger loadWide(const std::byte* items, std::int64_t place) {
  WideInteger value = 0;
  std::memcpy(&value, items + place * std::int64_t{sizeof value}, sizeof value);
  return value;
}

ExactIntegers exactCopyOf(std::span<const WideInteger> values, WholeKind kind) {
  WideInteger largest = 0;
  for (const WideInteger value : values) largest = std::max(largest, value < 0 ? -value : value);
  return {Tensor::copyOf(std::as_bytes(values), kWideItems, {std::ssize(values)}),
          ExactIntegers::ofConstant(largest).bits, std::nullopt, kind};
}

Tensor narrowed(const ExactIntegers& a, DType dtype) {
  if (dtype == DType::Int64)
    return exactOfEach(a.items, dtype, [](WideInteger x) { return static_cast<std::int64_t>(x); });
  // The processor converts 64 bits itself, and those nearly always hold the value.
  const auto nearest = [](WideInteger x) {
    const auto low = static_cast<std::int64_t>(x);
    return low == x ? static_cast<double>(low) : static_cast<double>(x);
  };
  if (dtype == DType::Float64) return exactOfEach(a.items, dtype, nearest);
  return exactOfEach(a.items, dtype, [nearest](WideInteger x) { return static_cast<float>(nearest(x)); });
}

}  // namespace tdscope
