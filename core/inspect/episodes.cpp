#include "core/inspect/episodes.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace tdscope {

Episode EpisodeList::operator[](std::size_t place) const {
  const Fragments& all = *m_fragments;
  std::size_t fragment = m_joins ? m_joins->heads[place] : place;
  Episode episode{.agentReturns = std::vector<double>(all.agentCount),
                  .mayLackStart = all.spans[fragment].first < all.firstWholeStart};
  if (all.hasIds) episode.idBits = all.spans[fragment].idBits;
  do {
    const Fragments::Span& span = all.spans[fragment];
    episode.pieces.push_back({span.first, span.length});
    episode.length += span.length;
    episode.totalReturn += span.totalReturn;
    episode.ending = all.endings[fragment];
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

EpisodeList EpisodeList::joinedById() const {
  const Fragments& all = *m_fragments;
  const auto staysOrFalls = [](const Fragments::Span& a, const Fragments::Span& b) { return a.idBits >= b.idBits; };
  if (!all.hasIds || std::ranges::adjacent_find(all.spans, staysOrFalls) == all.spans.end()) return *this;
  std::vector<std::size_t> byId(all.spans.size());
  std::iota(byId.begin(), byId.end(), 0);
  std::ranges::sort(byId, {}, [&](std::size_t i) { return std::pair(all.spans[i].idBits, i); });
  auto joins = std::make_shared<Joins>(Joins{{}, std::vector<std::size_t>(byId.size())});
  std::vector<bool> continuesAnother(byId.size());
  for (std::size_t i = 1; i < byId.size(); ++i) {
    const std::size_t earlier = byId[i - 1];
    if (all.spans[earlier].idBits != all.spans[byId[i]].idBits || isFlagged(all.endings[earlier])) continue;
    joins->next[earlier] = byId[i];
    continuesAnother[byId[i]] = true;
  }
  byId.clear();
  joins->heads = std::move(byId);
  for (std::size_t i = 0; i < continuesAnother.size(); ++i) {
    if (!continuesAnother[i]) joins->heads.push_back(i);
  }
  EpisodeList joined = *this;
  joined.m_joins = std::move(joins);
  return joined;
}

std::vector<std::int64_t> positionsOf(const Episode& episode, const Steps& steps) {
  std::vector<std::int64_t> positions;
  for (const Episode::Piece& piece : episode.pieces) {
    for (std::int64_t i = 0; i < piece.length; ++i) positions.push_back(piece.first + i * steps.stride());
  }
  return positions;
}

std::string indexOf(const Episode& episode, const Steps& steps) {
  const std::size_t rank = steps.batchSize().size();
  Index index;
  if (episode.pieces.size() == 1) {
    const Shape first = unravel(episode.pieces[0].first, steps.batchSize());
    for (const std::int64_t at : first) index.emplace_back(at);
    index[steps.timeAxis()] = Slice{first[steps.timeAxis()], first[steps.timeAxis()] + episode.length};
    return formatIndex(index);
  }
  index = Index(rank, IndexList());
  for (const std::int64_t position : positionsOf(episode, steps)) {
    const Shape at = unravel(position, steps.batchSize());
    for (std::size_t i = 0; i < rank; ++i) std::get<IndexList>(index[i]).push_back(at[i]);
  }
  return formatIndex(index);
}

void addStoredRows(const Episode& episode, const Steps& steps, std::vector<Shape>& rows) {
  for (const std::int64_t position : positionsOf(episode, steps)) rows.push_back(steps.storedIndex(position));
}

}  // namespace tdscope
