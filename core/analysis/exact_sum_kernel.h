// Included once for each instruction set, after hwy/highway.h.
#if defined(TDSCOPE_EXACT_SUM_KERNEL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TDSCOPE_EXACT_SUM_KERNEL_H
#undef TDSCOPE_EXACT_SUM_KERNEL_H
#else
#define TDSCOPE_EXACT_SUM_KERNEL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tdscope::HWY_NAMESPACE {

/// Adds `value` to `sum`, and to `lost` what that rounds away, as DoubleDouble::sumOf() does. The mean of centred
/// doubles is far smaller than that rounding.
template <typename Vector>
HWY_INLINE void addExactly(Vector& sum, Vector& lost, Vector value) {
  namespace hn = hwy::HWY_NAMESPACE;
  const Vector after = hn::Add(sum, value);
  const Vector taken = hn::Sub(after, sum);
  lost = hn::Add(lost, hn::Add(hn::Sub(sum, hn::Sub(after, taken)), hn::Sub(value, taken)));
  sum = after;
}

}  // namespace tdscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
