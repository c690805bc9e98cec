#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>

#include "core/serial/json.h"
#include "core/vocabulary/tensors/dtype.h"

namespace tdscope {

template <typename Part>
struct Complex {
  Part real = 0;
  Part imag = 0;
  bool operator==(const Complex&) const = default;
};

/// One value of any dtype, held exactly.
using Scalar = std::variant<bool, std::int64_t, std::uint64_t, float, double, Complex<float>, Complex<double>>;

/// The shortest text that reads back as the same value: "0.1", "True", "nan", "1+2j".
[[nodiscard]] std::string formatScalar(const Scalar& value);
/// For summaries: integers in full, other numbers to so many digits.
[[nodiscard]] std::string formatBriefly(const Scalar& value, int digits = 6);
/// A complex value is {"real", "imag"}.
[[nodiscard]] Json toJson(const Scalar& value);
/// The nearest double, or the magnitude of a complex value.
[[nodiscard]] double toDouble(const Scalar& value);

}  // namespace tdscope
