#pragma once
#include "core/inspect/episode_table.h"

namespace tdscope {

/// Whether episodes of this dataset can be saved in a layout other than TorchRL's.
[[nodiscard]] bool hasOwnLayout(const Dataset& steps);

/// Those at `places`, in that order, as SaveEpisodesRequest says. Blocks, and throws Error and Cancelled; the
/// destination is then absent.
[[nodiscard]] SavedEpisodes saveEpisodes(const EpisodeSet& set, const std::vector<std::size_t>& places,
                                         const std::string& destination, bool keepsLayout, const Job& job);

}  // namespace tdscope
