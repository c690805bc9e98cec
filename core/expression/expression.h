#pragma once
#include <functional>
#include <string>
#include <string_view>

#include "core/expression/computed.h"
#include "core/expression/evaluated.h"
#include "core/expression/rearranged.h"

namespace tdscope {

inline constexpr std::size_t kMostExpressionTerms = 200;

/// How a dict's rows follow one another in time.
struct StepOrder {
  Tensor isFirst;           ///< Bool, of the batch size: the step has none before it in its episode.
  std::int64_t stride = 1;  ///< How far back, in C order, the step before lies. It may be at the other end.
  StepJumps jumps;          ///< The exceptions to both, if episodes may be stored in pieces.
};
/// Asked only if the expression needs it. With no answer, the first dimension is one episode.
using StepOrderOf = std::function<std::optional<StepOrder>()>;

/// For a dict that has all of a buffer's rows as stored: those of a tensor that the user sees, as they are numbered. An
/// index such as that of `x[-1]` counts in them.
using ChosenRows = std::function<Tensor(const Tensor&)>;

/// Reads no value but text and the weights of `linear`. Throws Error, starting "column N: ", for text that makes no
/// sense.
[[nodiscard]] Evaluated evaluate(std::string_view expression, const TensorDict& dict, const StepOrderOf& stepOrder = {},
                                 const ChosenRows& chosen = {});
/// The same, but the result may be text.
[[nodiscard]] Evaluated evaluateToShow(std::string_view expression, const TensorDict& dict,
                                       const StepOrderOf& stepOrder = {});

/// A reduction over all the values of an episode, or over those of its first or its last step.
struct OverEpisode {
  enum class Steps : std::uint8_t { All, First, Last };

  Reduction reduction = Reduction::Max;
  Steps steps = Steps::All;

  /// Empty unless a function of that name is one.
  [[nodiscard]] static std::optional<OverEpisode> named(std::string_view name);
};

/// How a dict's steps fall into episodes. Both functions may block.
struct EpisodeFolds {
  /// One value for each episode, from what has values for each step.
  std::function<Evaluated(OverEpisode, const Evaluated&)> fold;
  /// Gives each step the item of its episode.
  std::function<Tensor(const Tensor&)> spread;
};

/// One value for each episode. A reduction is over the episode, unless it is within another and takes several values
/// of each step, as in `sum(norm(action))`. What still varies by step counts by its largest. It reads the steps.
[[nodiscard]] Evaluated evaluateByEpisode(std::string_view expression, const TensorDict& dict,
                                          const StepOrderOf& stepOrder, const EpisodeFolds& folds);

/// The dict with one more entry, from "KEY = EXPRESSION". Throws Error, too, if it has that key already.
[[nodiscard]] TensorDict withDerived(const TensorDict& dict, std::string_view definition,
                                     const StepOrderOf& stepOrder = {}, const ChosenRows& chosen = {});

/// `mask` for each element of `leaf`, as bool. Its dimensions are the leaf's first ones if they fit those, as in
/// torch's `leaf[mask]`. Otherwise it must broadcast to the leaf's shape, or this throws Error.
[[nodiscard]] Tensor maskOver(const Evaluated& leaf, const Evaluated& mask);

/// The KEY of "KEY = EXPRESSION".
[[nodiscard]] Key keyOfDefinition(std::string_view definition);

}  // namespace tdscope
