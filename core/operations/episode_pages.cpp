#include "core/operations/episode_pages.h"

namespace tdscope {

std::vector<std::int64_t> EpisodePages::placesOf(Range items) const {
  std::vector<std::int64_t> places;
  for (std::int64_t i = items.begin; i < items.end; ++i) places.push_back(m_places.offsetOf(i));
  return places;
}

std::size_t EpisodePages::fetch(std::size_t i) {
  const auto item = static_cast<std::int64_t>(i);
  if (item < m_held.begin || item >= m_held.end) {
    m_job.checkpoint();
    const Range wanted{item, std::min(item + kEpisodesPerPage, m_places.elementCount())};
    m_page = m_dataset.ask(EpisodePageRequest{m_found.list, placesOf(wanted)}, m_job);
    m_held = wanted;
  }
  return static_cast<std::size_t>(item - m_held.begin);
}

Table EpisodePages::table() {
  Table all = tableOfEpisodes(m_found, count(), std::bind_front(&EpisodePages::at, this));
  all.addForJson("agent_returns", [this](std::size_t i) {
    const std::span<const double> returns = agentReturnsAt(i);
    return returns.empty() ? Json() : Json::Array(returns.begin(), returns.end());
  });
  return all;
}

Table tableOfEpisodes(const FoundEpisodes& found, std::size_t count,
                      const std::function<const EpisodeSummary&(std::size_t)>& at) {
  Table table("episodes", count);
  table.add("episode", [at](std::size_t i) { return at(i).number; });
  table.add("start", [at, &found](std::size_t i) {
    const Shape start = unravel(at(i).start, found.batchSize);
    return start.size() == 1 ? Json(start[0]) : Json(start);
  });
  table.add("length", [at](std::size_t i) { return at(i).length; });
  table.add("return", [at](std::size_t i) { return at(i).totalReturn; });
  table.add("ending", [at](std::size_t i) { return at(i).describeEnding(); }).isInJson = false;
  table.addForJson("complete", [at](std::size_t i) { return isFlagged(at(i).ending); });
  table.addForJson("ending", [at](std::size_t i) { return endingWord(at(i).ending); });
  table.addForJson("may_lack_start", [at](std::size_t i) { return at(i).mayLackStart; });
  table.add("name", [at](std::size_t i) { return unlessEmpty(at(i).name); }).isOptional = true;
  table.add("mark", [at](std::size_t i) { return unlessEmpty(decisionWord(at(i).decision)); }).isOptional = true;
  table.add("note", [at](std::size_t i) { return unlessEmpty(at(i).note); }).isOptional = true;
  table.addGroup("columns", found.columnNames,
                 [at](std::size_t i, std::size_t column) { return itemAt(at(i).cells, column); });
  return table;
}

}  // namespace tdscope
