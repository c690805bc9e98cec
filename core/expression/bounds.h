#pragma once
#include <functional>
#include <limits>

#include "core/base/function_ref.h"
#include "core/expression/computed.h"
#include "core/vocabulary/results/extremes.h"

namespace tdscope {

/// What some values may be. Bounds may be too wide, and never too narrow. By default nothing is known.
struct Bounds {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool mayBeNan = true;

  [[nodiscard]] static Bounds of(const Extremes& extremes);
  /// Of a number that a double may have rounded, as it does large integers.
  [[nodiscard]] static Bounds around(double value);

  [[nodiscard]] bool mayBeTrue() const { return mayBeNan || low != 0 || high != 0; }
  [[nodiscard]] bool mayBeFalse() const { return low <= 0 && high >= 0; }
};

// Of the results of computed() and reduced(), in either working type.
[[nodiscard]] Bounds boundsOf(Unary operation, const Bounds& a);
[[nodiscard]] Bounds boundsOf(Binary operation, const Bounds& a, const Bounds& b);
[[nodiscard]] Bounds boundsOf(Reduction reduction, const Bounds& a, std::int64_t width);

/// Of the values at some positions of a tensor, which are at least one. Empty where nothing is known of any.
using BoundsOfRun = std::function<Bounds(Range positions)>;

/// Follows a computed tensor back to those that it is worked out from, and asks `ofInput` about each.
[[nodiscard]] BoundsOfRun boundsOfComputed(const Tensor& tensor, FunctionRef<BoundsOfRun(const Tensor&)> ofInput);

/// Bytes of a view's source that hold all the values at these positions, and maybe others.
[[nodiscard]] Range bytesSpanned(const Tensor& view, Range positions);

}  // namespace tdscope
