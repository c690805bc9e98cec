#pragma once
#include "core/episodes/table/episode_table.h"

namespace tdscope {

/// As FoundEpisodes::ownSuffix. Blocks.
[[nodiscard]] std::optional<std::string> suffixOfOwnLayout(const Dataset& steps);
[[nodiscard]] bool isOfDreamer(const Dataset& steps);

/// Those at `places`, in that order. Blocks, and throws Error and Cancelled; the destination is then absent.
[[nodiscard]] SavedEpisodes saveEpisodes(const EpisodeSet& set, const std::vector<std::size_t>& places,
                                         const std::string& destination, const EpisodeSaving& how, const Job& job);

}  // namespace tdscope
