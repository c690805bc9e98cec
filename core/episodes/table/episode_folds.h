#pragma once
#include "core/episodes/finder/episodes.h"
#include "core/expression/expression.h"

namespace tdscope {

/// The reductions of an expression, over these episodes. Those at the places `known` are not read, and their values
/// mean nothing. The arguments must outlive the result.
[[nodiscard]] EpisodeFolds foldsOver(const Steps& steps, const EpisodeList& episodes, Range known, const Job& job);

}  // namespace tdscope
