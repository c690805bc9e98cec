#include "core/vocabulary/requests/episodes.h"

#include <array>

namespace tdscope {

std::string_view endingWord(Ending ending) {
  constexpr std::array kWords{"terminated", "truncated", "done", "cut", "unfinished"};
  return kWords[static_cast<std::size_t>(ending)];
}

std::string EpisodeSummary::describeEnding() const {
  return std::string(endingWord(ending)) + (mayLackStart ? "; its start may be overwritten" : "");
}

std::span<const double> EpisodePage::agentReturnsOf(std::size_t episode) const {
  const std::size_t agents = agentReturns.size() / episodes.size();
  return std::span(agentReturns).subspan(episode * agents, agents);
}

}  // namespace tdscope
