#pragma once
#include "core/episodes/finder/episodes.h"

namespace tdscope {

// As findFragments() and findEpisodes(), from a kept scan if the job may use one. `steps` are those of `timeline`.

[[nodiscard]] EpisodeList keptFragments(const Dataset& timeline, const Steps& steps, const Job& job);
[[nodiscard]] EpisodeList keptEpisodes(const Dataset& timeline, const Job& job);

}  // namespace tdscope
