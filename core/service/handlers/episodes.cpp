#include "core/service/handlers/episodes.h"

#include "core/base/text.h"
#include "core/inspect/episodes.h"
#include "core/inspect/save_rows.h"

namespace tdscope {
namespace {

struct HeldEpisodes {
  Dataset dataset;
  Steps steps;
  EpisodeList episodes;

  [[nodiscard]] Episode at(std::int64_t place) const {
    if (place < 0 || place >= static_cast<std::int64_t>(episodes.size()))
      throw Error(ErrorKind::Argument, "there is no episode " + formatCount(place));
    return episodes[static_cast<std::size_t>(place)];
  }
};

}  // namespace

FoundEpisodes listEpisodes(const Dataset& dataset, const EpisodesRequest& request, const Job& job) {
  const Steps steps(dataset);
  const EpisodeList fragments = findEpisodes(steps, job);
  const EpisodeList joined = fragments.joinedById();
  const EpisodeList& episodes = request.joinsById ? joined : fragments;
  return {Handle(std::make_shared<const HeldEpisodes>(HeldEpisodes{dataset, steps, episodes})),
          static_cast<std::int64_t>(episodes.size()), steps.batchSize(), steps.timeAxis(),
          joined.size() < episodes.size()};
}

EpisodePage pageOfEpisodes(const EpisodePageRequest& request) {
  const auto& held = request.list.held<HeldEpisodes>();
  EpisodePage page;
  page.episodes.reserve(request.places.size());
  for (const std::int64_t place : request.places) {
    const Episode episode = held.at(place);
    const Shape stored = held.steps.storedIndex(episode.pieces[0].first);
    const std::int64_t start = stored.size() == 1 ? stored[0] : stored[0] * held.steps.batchSize()[1] + stored[1];
    page.episodes.push_back({start, episode.length, episode.totalReturn, episode.ending, episode.mayLackStart});
    page.agentReturns.insert(page.agentReturns.end(), episode.agentReturns.begin(), episode.agentReturns.end());
  }
  return page;
}

std::string indexOfEpisode(const EpisodeIndexRequest& request) {
  const auto& held = request.list.held<HeldEpisodes>();
  return indexOf(held.at(request.place), held.steps);
}

SavedRows saveEpisodes(const SaveEpisodesRequest& request, const Job& job) {
  const auto& held = request.list.held<HeldEpisodes>();
  std::vector<Shape> rows;
  for (const std::int64_t place : request.places) addStoredRows(held.at(place), held.steps, rows);
  return saveCheckpoint(pickRows(held.dataset, rows), request.destination, job);
}

}  // namespace tdscope
