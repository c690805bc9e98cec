#pragma once
#include <cstdint>
#include <string>

#include "core/base/function_ref.h"

namespace tdscope {

/// `NAME == 'text'`, `NAME != 'text'` or `contains(NAME, 'text')`.
struct TextTest {
  enum class Kind : std::uint8_t { Equal, NotEqual, Contains };

  std::string name;
  Kind kind = Kind::Equal;
  std::string text;

  [[nodiscard]] bool passes(const std::string& value) const {
    return kind == Kind::Contains ? value.find(text) != std::string::npos : (value == text) == (kind == Kind::Equal);
  }
};

/// The expression with each such test replaced by the short key that `keyFor` gives it. All else stays in its place, so
/// that an error can point there. Throws Error for a text that is used in any other way.
[[nodiscard]] std::string withoutTextTests(std::string expression, FunctionRef<std::string(const TextTest&)> keyFor);

}  // namespace tdscope
