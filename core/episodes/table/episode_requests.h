#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/episodes.h"

namespace tdscope {

[[nodiscard]] FoundEpisodes listEpisodes(const Dataset& dataset, const EpisodesRequest& request, const Job& job);
[[nodiscard]] EpisodePage pageOfEpisodes(const EpisodePageRequest& request);
[[nodiscard]] std::optional<std::int64_t> placeOfEpisode(const EpisodePlaceRequest& request);
[[nodiscard]] std::string indexOfEpisode(const EpisodeIndexRequest& request);
[[nodiscard]] std::vector<std::int64_t> startsOfEpisodes(const EpisodeStartsRequest& request);
[[nodiscard]] std::vector<ReturnSpan> curveOfReturns(const ReturnCurveRequest& request, const Job& job);
[[nodiscard]] EpisodeCounts markEpisodes(const MarkEpisodesRequest& request, const Job& job);
[[nodiscard]] Json exportMarks(const ExportMarksRequest& request, const Job& job);
[[nodiscard]] ImportedMarks importMarks(const ImportMarksRequest& request, const Job& job);
[[nodiscard]] SavedEpisodes saveListedEpisodes(const SaveEpisodesRequest& request, const Job& job);
[[nodiscard]] ReviewKeys findReviewKeys(const Dataset& dataset, const ReviewKeysRequest& request);

}  // namespace tdscope
