#include "core/episodes/finder/episodes.h"

#include <algorithm>

#include "core/serial/archive.h"

namespace tdscope {

Episode EpisodeList::operator[](std::size_t place) const {
  const Fragments& all = *m_fragments;
  std::size_t fragment = m_joins ? m_joins->heads[place] : place;
  Episode episode{.agentReturns = std::vector<double>(all.agentCount),
                  .mayLackStart = all.spans[fragment].first < all.firstWholeStart ||
                                  std::ranges::binary_search(all.clippedStarts, all.spans[fragment].first) ||
                                  (m_joins && std::ranges::binary_search(m_joins->clipped, fragment))};
  if (all.hasIds) episode.idBits = all.spans[fragment].idBits;
  do {
    const Fragments::Span& span = all.spans[fragment];
    episode.pieces.push_back({span.first, span.length});
    episode.length += span.length;
    episode.totalReturn += span.totalReturn;
    const bool waits = m_joins && fragment >= m_joins->firstUnfinished && !isFlagged(all.endings[fragment]);
    episode.ending = waits ? Ending::Unfinished : all.endings[fragment];
    for (std::size_t agent = 0; agent < all.agentCount; ++agent)
      episode.agentReturns[agent] += all.agentReturns[fragment * all.agentCount + agent];
    fragment = m_joins ? m_joins->next[fragment] : 0;
  } while (fragment != 0);
  return episode;
}

std::size_t EpisodeList::placeFrom(std::int64_t position) const {
  const auto& spans = m_fragments->spans;
  const auto fragment =
      static_cast<std::size_t>(std::ranges::lower_bound(spans, position, {}, &Fragments::Span::first) - spans.begin());
  return m_joins ? static_cast<std::size_t>(std::ranges::lower_bound(m_joins->heads, fragment) - m_joins->heads.begin())
                 : fragment;
}

SmallVector<std::size_t, 1> EpisodeList::fragmentsOf(std::size_t place) const {
  if (!m_joins) return {place};
  SmallVector<std::size_t, 1> places{m_joins->heads[place]};
  while (const std::size_t next = m_joins->next[places.back()]) places.push_back(next);
  return places;
}

void Encoding<EpisodeList>::write(ArchiveWriter& writer, const EpisodeList& episodes) {
  writer.write(*episodes.m_fragments);
  writer.write(episodes.isJoined());
  if (episodes.isJoined()) writer.write(*episodes.m_joins);
}

void Encoding<EpisodeList>::read(ArchiveReader& reader, EpisodeList& episodes) {
  episodes = reader.read<EpisodeList::Fragments>().finish();
  if (reader.read<bool>())
    episodes.m_joins = std::make_shared<const EpisodeList::Joins>(reader.read<EpisodeList::Joins>());
}

std::vector<std::int64_t> positionsOf(const Episode& episode, const Steps& steps) {
  std::vector<std::int64_t> positions;
  for (const Episode::Piece& piece : episode.pieces) {
    for (std::int64_t i = 0; i < piece.length; ++i) positions.push_back(piece.first + i * steps.stride());
  }
  return positions;
}

std::string indexOf(const Episode& episode, const Steps& steps) {
  const std::size_t time = steps.timeAxis();
  const Shape first = steps.numberedIndex(episode.first());
  Index index(first.begin(), first.end());
  // Unless it runs over the end of a ring's storage into its start.
  if (episode.pieces.size() == 1 && steps.numberedIndex(episode.last(steps.stride()))[time] >= first[time]) {
    index[time] = Slice{first[time], first[time] + episode.length};
    return formatIndex(index);
  }
  const std::size_t listed = time + 1;  // the environment, where there is one, stays a number
  std::fill_n(index.begin(), listed, IndexList());
  for (const std::int64_t position : positionsOf(episode, steps)) {
    const Shape at = steps.numberedIndex(position);
    for (std::size_t i = 0; i < listed; ++i) std::get<IndexList>(index[i]).push_back(at[i]);
  }
  return formatIndex(index);
}

}  // namespace tdscope
