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

/// The same bits as Add() and Sub(), from the processor's multipliers. Exact sums would leave those idle while they
/// wait for its adders.
template <typename D>
class OtherAdder {
 public:
  using Vector = hwy::HWY_NAMESPACE::Vec<D>;

  explicit OtherAdder(D d) : m_one(hwy::HWY_NAMESPACE::Set(d, hiddenOne())) {}

  [[nodiscard]] HWY_INLINE Vector add(Vector a, Vector b) const { return hwy::HWY_NAMESPACE::MulAdd(b, m_one, a); }
  [[nodiscard]] HWY_INLINE Vector subtract(Vector a, Vector b) const {
    return hwy::HWY_NAMESPACE::NegMulAdd(b, m_one, a);
  }

 private:
  static hwy::HWY_NAMESPACE::TFromD<D> hiddenOne() {
    const volatile hwy::HWY_NAMESPACE::TFromD<D> one = 1;  // or the compiler would turn it back into an addition
    return one;
  }

  Vector m_one;
};

/// Adds `value` to `sum`, and to `lost` what that rounds away, as DoubleDouble::sumOf() does. The mean of centred
/// doubles is far smaller than that rounding.
template <typename D, typename Vector>
HWY_INLINE void addExactly(const OtherAdder<D>& other, Vector& sum, Vector& lost, Vector value) {
  namespace hn = hwy::HWY_NAMESPACE;
  const Vector after = hn::Add(sum, value);
  const Vector taken = hn::Sub(after, sum);
  lost = hn::Add(lost, hn::Add(other.subtract(sum, hn::Sub(after, taken)), other.subtract(value, taken)));
  sum = after;
}

}  // namespace tdscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
