#pragma once
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/episodes.h"

namespace tdscope {

// The handlers of requests/episodes.h.

[[nodiscard]] FoundEpisodes listEpisodes(const Dataset& dataset, const EpisodesRequest& request, const Job& job);
[[nodiscard]] EpisodePage pageOfEpisodes(const EpisodePageRequest& request);
[[nodiscard]] std::string indexOfEpisode(const EpisodeIndexRequest& request);
[[nodiscard]] SavedRows saveEpisodes(const SaveEpisodesRequest& request, const Job& job);

}  // namespace tdscope
