#include "core/vocabulary/tensors/scalar.h"

#include <fmt/format.h>

#include <cmath>

namespace tdscope {
namespace {

/// fmt would print the sign of a NaN, which means nothing.
template <typename Real>
Real unsignedNan(Real value) {
  return std::isnan(value) ? std::abs(value) : value;
}

}  // namespace

std::string formatScalar(const Scalar& value) {
  return std::visit(
      []<typename T>(const T& held) -> std::string {
        if constexpr (std::is_same_v<T, bool>) {
          return held ? "True" : "False";
        } else if constexpr (std::is_integral_v<T>) {
          return std::to_string(held);
        } else if constexpr (std::is_floating_point_v<T>) {
          return fmt::format("{}", unsignedNan(held));
        } else {
          return fmt::format("{}{:+}j", unsignedNan(held.real), unsignedNan(held.imag));
        }
      },
      value);
}

std::string formatBriefly(const Scalar& value, int digits) {
  const auto both = [digits](auto z) { return fmt::format("{:.{}g}{:+.{}g}j", z.real, digits, z.imag, digits); };
  if (const auto* narrow = std::get_if<Complex<float>>(&value)) return both(*narrow);
  if (const auto* wide = std::get_if<Complex<double>>(&value)) return both(*wide);
  const bool real = std::holds_alternative<float>(value) || std::holds_alternative<double>(value);
  return real ? fmt::format("{:.{}g}", unsignedNan(toDouble(value)), digits) : formatScalar(value);
}

Json toJson(const Scalar& value) {
  return std::visit(
      []<typename T>(const T& held) -> Json {
        if constexpr (std::is_class_v<T>) {
          return Json::Object{{"real", double{held.real}}, {"imag", double{held.imag}}};
        } else if constexpr (std::is_floating_point_v<T>) {
          return double{held};
        } else {
          return held;
        }
      },
      value);
}

double toDouble(const Scalar& value) {
  return std::visit(
      []<typename T>(const T& held) {
        if constexpr (std::is_class_v<T>) {
          return std::hypot(double{held.real}, double{held.imag});
        } else {
          return static_cast<double>(held);
        }
      },
      value);
}

}  // namespace tdscope
