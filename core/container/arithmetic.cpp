#include "core/container/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>

#include "core/base/parallel.h"
#include "core/tensor/copy.h"
#include "core/tensor/create.h"
#include "core/tensor/promotion.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

/// What the work is done in, before any cast back to `result`.
DType workingType(DType result) {
  if (isComplex(result)) return DType::Complex128;
  if (isIntegral(result)) return DType::Int64;
  return result == DType::Float64 ? result : DType::Float32;
}

/// `b` is a pointer to as many values, or one value for all.
template <typename T, typename Right, typename Function>
void computeRun(const T* a, Right b, T* __restrict out, Range run, Function function) {
  for (std::int64_t i = run.begin; i < run.end; ++i) {
    if constexpr (std::is_pointer_v<Right>) {
      out[i] = function(a[i], b[i]);
    } else {
      out[i] = function(a[i], b);
    }
  }
}

template <typename T, typename Right, typename Function>
void computeEach(const T* a, Right b, T* out, std::int64_t count, Function function) {
  constexpr std::int64_t kShare = 1 << 18;
  if (count <= kShare) {
    computeRun(a, b, out, {0, count}, function);
    return;
  }
  parallelFor(static_cast<std::size_t>(ceilDiv(count, kShare)), [=](std::size_t task) {
    computeRun(a, b, out, Range{0, kShare}.shifted(static_cast<std::int64_t>(task) * kShare).clippedTo({0, count}),
               function);
  });
}

template <typename T, typename Right>
void computeAs(Arithmetic operation, const Tensor& a, Right b, const Tensor& result) {
  const auto* left = reinterpret_cast<const T*>(firstByte(a));
  auto* out = reinterpret_cast<T*>(result.source()->memoryToWrite());
  const std::int64_t count = result.elementCount();
  switch (operation) {
    case Arithmetic::Add: computeEach(left, b, out, count, std::plus<>()); break;
    case Arithmetic::Subtract: computeEach(left, b, out, count, std::minus<>()); break;
    case Arithmetic::Multiply: computeEach(left, b, out, count, std::multiplies<>()); break;
    case Arithmetic::Divide:
      // Integers have become floats by now.
      if constexpr (!std::is_integral_v<T>) computeEach(left, b, out, count, std::divides<>());
  }
}

/// `rightAs(T())` gives the right-hand side in the working type.
template <typename RightAs>
Tensor computeIn(DType dtype, Arithmetic operation, const Tensor& a, const RightAs& rightAs) {
  const DType working = workingType(dtype);
  const Tensor left = residentAs(a, working);
  Tensor result = emptyTensor(working, a.shape());
  switch (working) {
    case DType::Float32: computeAs<float>(operation, left, rightAs(float()), result); break;
    case DType::Float64: computeAs<double>(operation, left, rightAs(double()), result); break;
    // Unsigned, so that it wraps; the bits are the same.
    case DType::Int64: computeAs<std::uint64_t>(operation, left, rightAs(std::uint64_t()), result); break;
    default: computeAs<std::complex<double>>(operation, left, rightAs(std::complex<double>()), result);
  }
  if (working != dtype) result = residentAs(result, dtype);
  return result;
}

template <typename T>
Tensor reluIn(DType dtype, const Tensor& input) {
  const Tensor resident = residentAs(input, dtype);
  const auto* first = reinterpret_cast<const T*>(firstByte(resident));
  Tensor result = emptyTensor(dtype, input.shape());
  std::transform(first, first + input.elementCount(), reinterpret_cast<T*>(result.source()->memoryToWrite()),
                 [](T value) { return value < 0 ? T{0} : value; });
  return result;
}

}  // namespace

Tensor compute(Arithmetic operation, const Tensor& a, const Tensor& b) {
  if (!sameShape(a, b)) {
    const Shape shape = broadcastShape(a.shape(), b.shape());
    return compute(operation, broadcastTo(a, shape), broadcastTo(b, shape));
  }
  DType dtype = promoted(a.dtype(), b.dtype());
  if (operation == Arithmetic::Divide && isIntegral(dtype)) dtype = DType::Float32;
  const Tensor right = residentAs(b, workingType(dtype));
  return computeIn(dtype, operation, a, [&]<typename T>(T) { return reinterpret_cast<const T*>(firstByte(right)); });
}

Tensor compute(Arithmetic operation, const Tensor& a, double b) {
  DType dtype = a.dtype();
  if (isIntegral(dtype)) {
    const bool staysWhole = operation != Arithmetic::Divide && std::trunc(b) == b && std::abs(b) < 0x1p63;
    if (!staysWhole) {
      dtype = DType::Float32;
    } else if (dtype == DType::Bool) {
      dtype = DType::Int64;
    }
  }
  return computeIn(dtype, operation, a, [b]<typename T>(T) {
    return static_cast<T>(static_cast<std::conditional_t<std::is_integral_v<T>, std::int64_t, double>>(b));
  });
}

Tensor relu(const Tensor& input) {
  return input.dtype() == DType::Float64 ? reluIn<double>(DType::Float64, input) : reluIn<float>(DType::Float32, input);
}

}  // namespace tdscope
