#pragma once
#include <string>
#include <string_view>

#include "core/dict/tensor_dict.h"

namespace tdscope {

inline constexpr std::size_t kMostExpressionTerms = 200;

/// An expression over a dict's keys, as a tensor that is computed when read.
struct Evaluated {
  Tensor values;
  std::size_t batchRank = 0;  ///< How many of its dimensions are the rows. 0 if it does not vary by row.
};

/// Reads no value but the weights of `linear`. Throws Error, starting "column N: ", for text that makes no sense.
[[nodiscard]] Evaluated evaluate(std::string_view expression, const TensorDict& dict);

/// The dict with one more entry, from "KEY = EXPRESSION". Throws Error, too, if it has that key already.
[[nodiscard]] TensorDict withDerived(const TensorDict& dict, std::string_view definition);

}  // namespace tdscope
