#include "core/episodes/finder/episode_scan.h"

#include "core/scan/kept_scans.h"

namespace tdscope {

EpisodeList keptFragments(const Dataset& timeline, const Steps& steps, const Job& job) {
  using Fragments = EpisodeList::Fragments;
  constexpr std::int64_t kLongWalk = 1 << 20;
  const KeptName name{nullptr, "episodes " + serialised(timeline.rows, steps.batchSize())};
  if (auto found = keptResult<Fragments>(name, job))
    return EpisodeList(std::make_shared<const Fragments>(std::move(*found)));
  KeptScans* kept = job.scans().kept;
  const bool keeps = kept != nullptr && kept->startKeeping(name, steps.count() > kLongWalk);
  EpisodeList fragments = findFragments(steps, job);
  if (keeps) kept->keep(name, serialised(fragments.fragments()));
  return fragments;
}

EpisodeList keptEpisodes(const Dataset& timeline, const Job& job) {
  const Steps steps(timeline);
  return joinedById(keptFragments(timeline, steps, job), steps, job);
}

}  // namespace tdscope
