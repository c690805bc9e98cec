#include "core/expression/bounds.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/expression/computed_source.h"

namespace tdscope {
namespace {

Bounds truthBounds(bool mayBeFalse, bool mayBeTrue) { return {mayBeFalse ? 0.0 : 1.0, mayBeTrue ? 1.0 : 0.0, false}; }

double largestMagnitude(const Bounds& a) { return std::max(std::abs(a.low), std::abs(a.high)); }

/// Of a rounded result, which lies between the least and the greatest of `ends`, give or take `error`.
Bounds roundedBounds(std::initializer_list<double> ends, bool mayBeNan, double error = 0) {
  constexpr double kRelativeError = 1e-5;  // many steps of a float32
  constexpr double kUnderflow = 1e-37;
  constexpr double kOverflow = 1e38;
  if (!std::ranges::all_of(ends, [&](double end) { return std::abs(end) + error < kOverflow; })) return {};
  const auto slack = [&](double end) { return std::abs(end) * kRelativeError + kUnderflow + error; };
  const auto [low, high] = std::minmax(ends);
  return {low - slack(low), high + slack(high), mayBeNan};
}

}  // namespace

Bounds Bounds::of(const Extremes& extremes) {
  // A summary does not say which infinity it saw.
  if (extremes.hasInfinity || !extremes.hasFinite()) return {.mayBeNan = extremes.hasNan};
  return {around(extremes.min).low, around(extremes.max).high, extremes.hasNan};
}

Bounds Bounds::around(double value) {
  constexpr double kExactIntegers = 0x1p53;
  if (std::isnan(value)) return {};
  if (std::abs(value) < kExactIntegers) return {value, value, false};
  return {std::nextafter(value, Bounds().low), std::nextafter(value, Bounds().high), false};
}

Bounds boundsOf(Unary operation, const Bounds& a) {
  switch (operation) {
    case Unary::Negate: return {-a.high, -a.low, a.mayBeNan};
    case Unary::Abs: return {std::max({a.low, -a.high, 0.0}), largestMagnitude(a), a.mayBeNan};
    case Unary::Relu: return {std::max(a.low, 0.0), std::max(a.high, 0.0), a.mayBeNan};
    case Unary::Sqrt: return roundedBounds({std::sqrt(a.low), std::sqrt(a.high)}, a.mayBeNan);
    case Unary::Log: return roundedBounds({std::log(a.low), std::log(a.high)}, a.mayBeNan);
    case Unary::Exp: return roundedBounds({std::exp(a.low), std::exp(a.high)}, a.mayBeNan);
    case Unary::Not: return truthBounds(a.mayBeTrue(), a.mayBeFalse());
    case Unary::IsNan: return truthBounds(true, a.mayBeNan);
    case Unary::IsInf: break;
  }
  return truthBounds(true, std::isinf(largestMagnitude(a)));
}

Bounds boundsOf(Binary operation, const Bounds& a, const Bounds& b) {
  const bool mayBeNan = a.mayBeNan || b.mayBeNan;
  const bool mayBeLess = a.low < b.high;
  const bool mayBeMore = a.high > b.low;
  const bool mayBeEqual = a.low <= b.high && a.high >= b.low;
  switch (operation) {
    case Binary::Add: return roundedBounds({a.low + b.low, a.high + b.high}, mayBeNan);
    case Binary::Subtract: return roundedBounds({a.low - b.high, a.high - b.low}, mayBeNan);
    case Binary::Multiply:
      return roundedBounds({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high}, mayBeNan);
    case Binary::Divide:
      if (b.mayBeFalse()) return {};
      return roundedBounds({a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high}, mayBeNan);
    case Binary::Less: return truthBounds(mayBeNan || mayBeMore || mayBeEqual, mayBeLess);
    case Binary::LessOrEqual: return truthBounds(mayBeNan || mayBeMore, mayBeLess || mayBeEqual);
    case Binary::Greater: return boundsOf(Binary::Less, b, a);  // NOLINT(readability-suspicious-call-argument)
    case Binary::GreaterOrEqual: return truthBounds(mayBeNan || mayBeLess, mayBeMore || mayBeEqual);
    case Binary::Equal: return truthBounds(mayBeNan || mayBeLess || mayBeMore, mayBeEqual);
    case Binary::NotEqual: return truthBounds(mayBeEqual, mayBeNan || mayBeLess || mayBeMore);
    case Binary::And: return truthBounds(a.mayBeFalse() || b.mayBeFalse(), a.mayBeTrue() && b.mayBeTrue());
    case Binary::Or: return truthBounds(a.mayBeFalse() && b.mayBeFalse(), a.mayBeTrue() || b.mayBeTrue());
    default: return {};
  }
}

Bounds boundsOf(Reduction reduction, const Bounds& a, std::int64_t width) {
  constexpr double kSumError = 1e-3;  // a float32 sum of kComputedAtOnce values errs by less
  constexpr double kLostSquares = 1e-18;
  const auto count = static_cast<double>(width);
  const double largest = largestMagnitude(a);
  if (width < 1) return {};
  switch (reduction) {
    case Reduction::Min:
    case Reduction::Max: return a;
    case Reduction::Any:
    case Reduction::All: return truthBounds(a.mayBeFalse(), a.mayBeTrue());
    case Reduction::Sum: return roundedBounds({a.low * count, a.high * count}, a.mayBeNan, largest * count * kSumError);
    case Reduction::Mean: return boundsOf(Binary::Divide, boundsOf(Reduction::Sum, a, width), Bounds::around(count));
    case Reduction::Norm: {
      const Bounds squares = roundedBounds({largest * largest * count * (1 + kSumError)}, a.mayBeNan);
      return {0, std::sqrt(squares.high) + kLostSquares * std::sqrt(count), squares.mayBeNan};
    }
    default: return {};
  }
}

Range bytesSpanned(const Tensor& view, Range positions) {
  const std::int64_t itemSize = itemBytes(view.dtype());
  Layout layout = view.layout().coalesced();
  if (!layout.axes.empty() && !layout.axes[0].gather) {
    const std::int64_t each = view.elementCount() / layout.axes[0].size;
    layout.byteOffset += positions.begin / each * layout.axes[0].byteStride;
    layout.axes[0].size = ceilDiv(positions.end, each) - positions.begin / each;
  }
  return layout.bounds(itemSize);
}

BoundsOfRun boundsOfComputed(const Tensor& tensor, FunctionRef<BoundsOfRun(const Tensor&)> ofInput) {
  const Computation* computation = computationOf(tensor);
  if (computation == nullptr) return ofInput(tensor);
  if (!computation->bounds || computation->reach || computation->operandGroup < 1) return {};
  std::vector<BoundsOfRun> operands;
  for (const Tensor& operand : computation->operands) operands.push_back(boundsOfComputed(operand, ofInput));
  if (std::ranges::none_of(operands, [](const BoundsOfRun& each) { return each != nullptr; })) return {};
  return [tensor, computation, operands](Range positions) {
    const Range bytes = bytesSpanned(tensor, positions);
    const std::int64_t groupBytes = computation->resultGroup * itemBytes(tensor.dtype());
    const Range needed{bytes.begin / groupBytes * computation->operandGroup,
                       ceilDiv(bytes.end, groupBytes) * computation->operandGroup};
    std::array<Bounds, 2> each;
    for (std::size_t i = 0; i < operands.size(); ++i) each.at(i) = operands[i] ? operands[i](needed) : Bounds();
    return computation->bounds(each[0], each[1]);
  };
}

}  // namespace tdscope
