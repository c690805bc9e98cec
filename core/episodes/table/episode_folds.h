#pragma once
#include "core/episodes/finder/episodes.h"
#include "core/expression/expression.h"

namespace tdscope {

/// What the reductions of one expression have in common.
struct FoldSetting {
  Ranges wanted;  ///< The places of the episodes that are read. The others' values mean nothing.
  /// For each reduction that gives integers, the bits of the largest. Arithmetic on them is exact or rounds by that. A
  /// reduction takes at least what is here, and leaves what it took.
  std::vector<int> integerBits;
  double bytesEach = 0;  ///< The reductions add what they read of each step.
};

/// The reductions of an expression, over these episodes. The arguments must outlive the result.
[[nodiscard]] EpisodeFolds foldsOver(const Steps& steps, const EpisodeList& episodes, FoldSetting& setting,
                                     const Job& job);

}  // namespace tdscope
