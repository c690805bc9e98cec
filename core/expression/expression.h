#pragma once
#include <functional>
#include <string>
#include <string_view>

#include "core/expression/evaluated.h"

namespace tdscope {

inline constexpr std::size_t kMostExpressionTerms = 200;

/// How a dict's rows follow one another in time.
struct StepOrder {
  Tensor isFirst;           ///< Bool, of the batch size: the step has none before it in its episode.
  std::int64_t stride = 1;  ///< How far back, in C order, the step before lies. It may be at the other end.
};
/// Asked only if the expression needs it. With no answer, the first dimension is one episode.
using StepOrderOf = std::function<std::optional<StepOrder>()>;

/// Reads no value but text and the weights of `linear`. Throws Error, starting "column N: ", for text that makes no
/// sense.
[[nodiscard]] Evaluated evaluate(std::string_view expression, const TensorDict& dict,
                                 const StepOrderOf& stepOrder = {});
/// The same, but the result may be text.
[[nodiscard]] Evaluated evaluateToShow(std::string_view expression, const TensorDict& dict,
                                       const StepOrderOf& stepOrder = {});

/// The dict with one more entry, from "KEY = EXPRESSION". Throws Error, too, if it has that key already.
[[nodiscard]] TensorDict withDerived(const TensorDict& dict, std::string_view definition,
                                     const StepOrderOf& stepOrder = {});

/// `mask` for each element of `leaf`, as bool. Throws Error unless it broadcasts to the leaf's shape.
[[nodiscard]] Tensor maskOver(const Evaluated& leaf, const Evaluated& mask);

}  // namespace tdscope
