#pragma once
#include "core/base/json.h"
#include "core/tensor/tensor.h"

namespace tdscope {

/// Plain data as formats of arrays hold it: a value or nested lists of one shape, of numbers or else of strings.
struct PlainArray {
  Shape shape;
  std::optional<Tensor> numbers;   ///< Bool, int64 or float64.
  std::vector<const char*> texts;  ///< In C order. They point into the JSON.

  /// Empty for anything else.
  [[nodiscard]] static std::optional<PlainArray> of(const Json& json);
};

}  // namespace tdscope
