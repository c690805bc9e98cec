#include "core/expression/computed.h"

#include <cmath>
#include <cstring>

#include "core/expression/computed_source.h"
#include "core/expression/kernels.h"
#include "core/tensor/convert.h"
#include "core/tensor/create.h"
#include "core/tensor/linear.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

// Apart, with nothing captured, so that the compiler vectorises them.
template <typename T, typename Result, typename Function>
void applyToEach(const T* a, Result* __restrict out, std::int64_t count, Function function) {
  for (std::int64_t i = 0; i < count; ++i) out[i] = function(a[i]);
}
template <typename T, typename Result, typename Function>
void applyToPairs(const T* a, const T* b, Result* __restrict out, std::int64_t count, Function function) {
  for (std::int64_t i = 0; i < count; ++i) out[i] = function(a[i], b[i]);
}

template <typename T, typename Function>
Tensor ofEach(const Tensor& a, Function function) {
  using Result = decltype(function(T()));
  const auto compute = [function, dtype = a.dtype()](std::span<RegionReader> readers, Range positions,
                                                     std::vector<double>& room, std::byte* out) {
    room.resize(kComputedAtOnce);
    applyToEach(readAs<T>(readers[0], dtype, positions, room.data()), reinterpret_cast<Result*>(out), positions.size(),
                function);
  };
  return computedTensor({.operands = {a}, .keepsZero = function(T()) == Result(), .compute = compute}, kDTypeOf<Result>,
                        a.shape());
}

template <typename T, typename Function>
Tensor ofPairs(const Tensor& a, const Tensor& b, Function function) {
  using Result = decltype(function(T(), T()));
  const auto compute = [function, left = a.dtype(), right = b.dtype()](std::span<RegionReader> readers, Range positions,
                                                                       std::vector<double>& room, std::byte* out) {
    room.resize(2 * kComputedAtOnce);
    applyToPairs(readAs<T>(readers[0], left, positions, room.data()),
                 readAs<T>(readers[1], right, positions, room.data() + kComputedAtOnce), reinterpret_cast<Result*>(out),
                 positions.size(), function);
  };
  return computedTensor({.operands = {a, b}, .keepsZero = function(T(), T()) == Result(), .compute = compute},
                        kDTypeOf<Result>, a.shape());
}

template <typename T>
Tensor unaryIn(Unary operation, const Tensor& a) {
  switch (operation) {
    case Unary::Negate: return ofEach<T>(a, [](T x) { return T{0} - x; });
    case Unary::Abs: return ofEach<T>(a, [](T x) { return std::abs(x); });
    case Unary::Sqrt: return ofEach<T>(a, [](T x) { return std::sqrt(x); });
    case Unary::Log: return ofEach<T>(a, [](T x) { return std::log(x); });
    case Unary::Exp: return ofEach<T>(a, [](T x) { return std::exp(x); });
    case Unary::Relu: return ofEach<T>(a, [](T x) { return x < 0 ? T{0} : x; });
    case Unary::Not: return ofEach<T>(a, [](T x) { return x == 0; });
    case Unary::IsNan: return ofEach<T>(a, [](T x) { return std::isnan(x); });
    case Unary::IsInf: break;
  }
  return ofEach<T>(a, [](T x) { return std::isinf(x); });
}

Tensor exponentialsOf(const Tensor& a) {
  const auto compute = [dtype = a.dtype()](std::span<RegionReader> readers, Range positions, std::vector<double>& room,
                                           std::byte* out) {
    room.resize(kComputedAtOnce);
    exponentials(readAs<float>(readers[0], dtype, positions, room.data()), reinterpret_cast<float*>(out),
                 positions.size());
  };
  return computedTensor({.operands = {a}, .compute = compute}, DType::Float32, a.shape());
}

/// Gives `use` the operation as a function of two T.
template <typename T, typename Use>
Tensor withFunction(Binary operation, const Use& use) {
  switch (operation) {
    case Binary::Add: return use(std::plus<T>());
    case Binary::Subtract: return use(std::minus<T>());
    case Binary::Multiply: return use(std::multiplies<T>());
    case Binary::Divide: return use(std::divides<T>());
    case Binary::FloorDivide:  // from the remainder, as in Python and NumPy, so that the two agree and inf // 2 is NaN
      return use([](T x, T y) {
        if (y == 0) return x / y;
        const T rest = std::fmod(x, y);
        const T quotient = std::nearbyint((x - rest) / y) - (rest != 0 && (rest < 0) != (y < 0) ? 1 : 0);
        return quotient == 0 ? std::copysign(T{0}, x / y) : quotient;
      });
    case Binary::Modulo:  // with the sign of the divisor, as in Python
      return use([](T x, T y) {
        const T rest = std::fmod(x, y);
        return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
      });
    case Binary::Power: return use([](T x, T y) { return std::pow(x, y); });
    case Binary::Less: return use(std::less<T>());
    case Binary::LessOrEqual: return use(std::less_equal<T>());
    case Binary::Greater: return use(std::greater<T>());
    case Binary::GreaterOrEqual: return use(std::greater_equal<T>());
    case Binary::Equal: return use(std::equal_to<T>());
    case Binary::NotEqual: return use(std::not_equal_to<T>());
    case Binary::And: return use([](T x, T y) -> bool { return (x != 0) & (y != 0); });
    case Binary::Or: break;
  }
  return use([](T x, T y) -> bool { return (x != 0) | (y != 0); });
}

template <typename T>
Tensor withNumber(Binary operation, const Tensor& a, T b) {
  return withFunction<T>(operation,
                         [&](auto function) { return ofEach<T>(a, [function, b](T x) { return function(x, b); }); });
}

/// For values whose bytes differ, which 0 and -0 do, and so may two NaNs.
bool valuesDiffer(DType dtype, const std::byte* a, const std::byte* b, std::int64_t count, std::vector<double>& room) {
  if (isIntegral(dtype)) return true;
  const std::int64_t parts = isComplex(dtype) ? 2 * count : count;
  room.resize(static_cast<std::size_t>(2 * parts));
  toReals(partType(dtype), a, room.data(), parts);
  toReals(partType(dtype), b, room.data() + parts, parts);
  return !std::equal(room.begin(), room.begin() + parts, room.begin() + parts,
                     [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); });
}

DType commonType(DType a, DType b) {
  if (a == b) return a;
  if (isIntegral(a) && isIntegral(b)) return DType::Int64;
  return isComplex(a) || isComplex(b) ? DType::Complex128 : DType::Float64;
}

}  // namespace

DType workingType(const Tensor& operand) { return fitsFloat32(operand.dtype()) ? DType::Float32 : DType::Float64; }

Tensor rowsDiffer(const Tensor& a, const Tensor& b, std::size_t keptRank) {
  const DType dtype = commonType(a.dtype(), b.dtype());
  const Shape whole = a.shape();
  const std::int64_t width = elementCount(withLeading(whole, keptRank, {}));
  const auto compute = [=](std::span<RegionReader> readers, Range rows, std::vector<double>& room, std::byte* out) {
    const std::int64_t itemSize = itemBytes(dtype);
    std::memset(out, 0, static_cast<std::size_t>(rows.size()));
    for (Range piece{0, rows.begin * width}; piece.end < rows.end * width;) {
      piece = {piece.end, std::min(piece.end + 64 * kKiB / itemSize, rows.end * width)};
      const std::byte* left = readers[0].view(piece);
      const std::byte* right = readers[1].view(piece);
      // Nearly all rows are the same byte for byte, which is quick to see.
      if (std::memcmp(left, right, static_cast<std::size_t>(piece.size() * itemSize)) == 0) continue;
      for (std::int64_t row = piece.begin / width; row * width < piece.end; ++row) {
        const Range own = Range{row * width, (row + 1) * width}.clippedTo(piece);
        const std::int64_t at = (own.begin - piece.begin) * itemSize;
        if (std::memcmp(left + at, right + at, static_cast<std::size_t>(own.size() * itemSize)) != 0 &&
            valuesDiffer(dtype, left + at, right + at, own.size(), room))
          out[row - rows.begin] = std::byte{1};
      }
    }
  };
  return computedTensor({{castLazily(a, dtype), castLazily(b, dtype)}, width, 1, true, compute}, DType::Bool,
                        leadingSizes(whole, keptRank));
}

Tensor computed(Unary operation, const Tensor& a) {
  const auto bounds = [operation](const Bounds& x, const Bounds&) { return boundsOf(operation, x); };
  if (!fitsFloat32(a.dtype())) return withBounds(unaryIn<double>(operation, a), bounds);
  return withBounds(operation == Unary::Exp ? exponentialsOf(a) : unaryIn<float>(operation, a), bounds);
}

Tensor computed(Binary operation, const Tensor& a, const Tensor& b) {
  return withBounds(
      fitsFloat32(a.dtype()) && fitsFloat32(b.dtype())
          ? withFunction<float>(operation, [&](auto function) { return ofPairs<float>(a, b, function); })
          : withFunction<double>(operation, [&](auto function) { return ofPairs<double>(a, b, function); }),
      [operation](const Bounds& x, const Bounds& y) { return boundsOf(operation, x, y); });
}

Tensor computed(Binary operation, const Tensor& a, double b) {
  const Bounds number = Bounds::around(fitsFloat32(a.dtype()) ? static_cast<float>(b) : b);
  return withBounds(
      fitsFloat32(a.dtype()) ? withNumber(operation, a, static_cast<float>(b)) : withNumber(operation, a, b),
      [=](const Bounds& x, const Bounds&) { return boundsOf(operation, x, number); });
}

Tensor asTruths(const Tensor& a) { return a.dtype() == DType::Bool ? a : computed(Binary::NotEqual, a, 0); }

Tensor asReals(const Tensor& a, DType dtype) {
  return castLazily(isComplex(a.dtype()) ? computed(Unary::Abs, a) : a, dtype);
}

std::vector<double> readReals(const Tensor& a) {
  std::vector<double> reals(static_cast<std::size_t>(a.elementCount()));
  if (!reals.empty()) toReals(a.dtype(), readAll(a).data(), reals.data(), a.elementCount());
  return reals;
}

Tensor isAmong(const Tensor& a, std::vector<double> choices) {
  std::erase_if(choices, [](double choice) { return std::isnan(choice); });
  std::ranges::sort(choices);
  const auto sorted = std::make_shared<const std::vector<double>>(std::move(choices));
  return ofEach<double>(a, [sorted](double x) { return !std::isnan(x) && std::ranges::binary_search(*sorted, x); });
}

Tensor computedLinear(const Tensor& input, const Tensor& weight, const Tensor& bias) {
  // On no rows at all, for its check of the shapes.
  const std::int64_t ins = input.rank() > 0 ? input.size(input.rank() - 1) : 0;
  (void)linear(emptyTensor(DType::Float64, input.rank() > 0 ? Shape{0, ins} : Shape()), weight, &bias);
  Shape shape = input.shape();
  shape.back() = weight.size(0);
  const auto compute = [=, dtype = input.dtype()](std::span<RegionReader> readers, Range rows, std::vector<double>&,
                                                  std::byte* out) {
    const Tensor some = emptyTensor(DType::Float64, {rows.size(), ins});
    toReals(dtype, readers[0].view({rows.begin * ins, rows.end * ins}),
            reinterpret_cast<double*>(writableBytes(some).data()), some.elementCount());
    const Tensor result = linear(some, weight, &bias);
    std::ranges::copy(writableBytes(result), out);
  };
  return computedTensor({{input}, ins, shape.back(), false, compute}, DType::Float64, shape);
}

}  // namespace tdscope
