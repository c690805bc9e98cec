#pragma once
#include "core/dict/tensor_dict.h"
#include "core/serial/json.h"

namespace tdscope {

/// Plain data as formats of arrays hold it: a value or nested lists of one shape, of numbers or else of strings.
struct PlainArray {
  Shape shape;
  std::optional<Tensor> numbers;   ///< Bool, int64, uint64 or float64.
  std::vector<const char*> texts;  ///< In C order. They point into the JSON.

  /// Empty for anything else, and for what no array holds exactly: a string with a NUL, a huge integer among floats.
  [[nodiscard]] static std::optional<PlainArray> of(const Json& json);
};

/// An array as NumPy and Zarr 2 store it.
struct NumpyArray {
  std::string code;  ///< "<f4", "<U12"
  Shape shape;
  Tensor values;  ///< Of that shape. Strings have one more dimension, of their characters.

  /// Of what asPlainArray() has returned. Strings are UTF-32, or bytes if one is not UTF-8.
  [[nodiscard]] static NumpyArray of(const Node& node);
};

}  // namespace tdscope
