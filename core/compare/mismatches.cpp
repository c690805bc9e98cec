#include "core/compare/mismatches.h"

#include <complex>
#include <cstring>

#include "core/expression/exact_integers.h"
#include "core/tensor/reading/storage_order.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {

namespace {

bool isNan(std::complex<double> value) { return std::isnan(value.real()) || std::isnan(value.imag()); }
bool isNan(double value) { return std::isnan(value); }

/// The tensors have the dtypes of T and U, which differ only if they are int64 and uint64.
template <typename T, typename U>
ScanPlan<Mismatches> planAs(const Tensor& before, const Tensor& after, Tolerance tolerance) {
  const auto add = [tolerance](Mismatches& part, const Block& block) {
    if (block.isHole() ||
        (std::is_same_v<T, U> &&
         std::memcmp(block.data[0], block.data[1], static_cast<std::size_t>(block.count()) * sizeof(T)) == 0))
      return;
    for (std::int64_t i = 0; i < block.count(); ++i) {
      const T a = reinterpret_cast<const T*>(block.data[0])[i];
      const U b = reinterpret_cast<const U*>(block.data[1])[i];
      double gap = 0;
      double size = 0;
      if constexpr (std::is_integral_v<T>) {
        if (std::cmp_equal(a, b)) continue;
        gap = std::abs(static_cast<double>(WideInteger{a} - WideInteger{b}));
        size = std::abs(static_cast<double>(b));
      } else {
        using Wide = std::conditional_t<std::is_floating_point_v<T>, double, T>;
        if (a == b || (isNan(Wide(a)) && isNan(Wide(b)))) continue;
        gap = std::abs(Wide(a) - Wide(b));
        size = std::abs(Wide(b));
      }
      if (!std::isfinite(gap) || gap > tolerance.absolute + tolerance.relative * size)
        part.merge({1, block.positions.begin + i, gap});
    }
  };
  return planFold(BlockReader({before, after}), Mismatches(), add);
}

}  // namespace

ScanPlan<AnyDifferenceOf::State> AnyDifferenceOf::plan(const TensorPair& pair) {
  struct Unequal : std::exception {};
  const auto itemSize = static_cast<std::size_t>(itemBytes(pair.before.dtype()));
  const std::vector<std::size_t> order = storageOrder(pair.before);
  const auto reader =
      std::make_shared<const BlockReader>(std::vector{permuted(pair.before, order), permuted(pair.after, order)});
  return planInRuns<State>(reader->cut(), [reader, itemSize](const ScanCut& cut, Range parts, const Job& job) {
    try {
      reader->forEachInCut(cut, parts, job, [&](std::size_t, const Block& block) {
        if (!block.isHole() &&
            std::memcmp(block.data[0], block.data[1], static_cast<std::size_t>(block.count()) * itemSize) != 0)
          throw Unequal();
      });
    } catch (const Unequal&) {
      return State{true};
    }
    return State{false};
  });
}

ScanPlan<Mismatches> MismatchesOf::plan(const TensorPair& pair) const {
  const auto either = [&](auto test) { return test(pair.before.dtype()) || test(pair.after.dtype()); };
  const auto widened = [&](const Tensor& values) {
    if (either(isComplex)) return castLazily(values, DType::Complex128);
    if (either(isFloating)) return castLazily(values, DType::Float64);
    return values.dtype() == DType::UInt64 ? values : castLazily(values, DType::Int64);
  };
  const Tensor a = widened(pair.before);
  const Tensor b = widened(pair.after);
  if (either(isComplex)) return planAs<std::complex<double>, std::complex<double>>(a, b, tolerance);
  if (either(isFloating)) return planAs<double, double>(a, b, tolerance);
  const auto with = [&]<typename T>(T) {
    return b.dtype() == DType::UInt64 ? planAs<T, std::uint64_t>(a, b, tolerance)
                                      : planAs<T, std::int64_t>(a, b, tolerance);
  };
  return a.dtype() == DType::UInt64 ? with(std::uint64_t()) : with(std::int64_t());
}

}  // namespace tdscope
