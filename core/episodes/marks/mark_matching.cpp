#include "core/episodes/marks/mark_matching.h"

#include <bit>
#include <set>

#include "core/dict/walk.h"
#include "core/serial/stable_hash.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {

EpisodeIdentifier::EpisodeIdentifier(const Steps& steps, const EpisodeList& episodes)
    : m_steps(steps), m_episodes(episodes) {
  // Not other leaves, since training rewrites priorities and the like in place, and users add their own.
  std::set<Key> keys;
  if (const Key action = steps.actionKey(); !action.empty()) {
    for (const Leaf& leaf : leavesOf(steps.root().at(action), action)) keys.insert(leaf.key);
  }
  for (const StepRoles::Observation& each : steps.observations()) keys.insert(each.key);
  if (keys.empty()) std::ranges::copy(steps.rewardKeys(), std::inserter(keys, keys.end()));

  constexpr std::int64_t kMostBytesEach = 4 * kKiB;
  constexpr std::size_t kMostLeaves = 16;
  for (const Key& key : keys) {
    const Tensor* leaf = steps.leaf(key);
    if (leaf == nullptr || leaf->elementCount() == 0 || leaf->byteSize() / steps.count() > kMostBytesEach ||
        leaf->storage().note == kComputedNote || m_leaves.size() == kMostLeaves)
      continue;
    m_leaves.push_back({RegionReader(*leaf), leaf->elementCount() / steps.count(), itemBytes(leaf->dtype())});
  }
}

EpisodeIdentity EpisodeIdentifier::outline(const Episode& episode) const {
  return {.length = episode.length,
          .idBits = m_steps.layout().madeId.empty() ? episode.idBits : std::nullopt,
          .isUnfinished = !episode.isComplete(),
          .start = m_steps.storedIndex(episode.first()),
          .returnBits = std::bit_cast<std::uint64_t>(episode.totalReturn)};
}

EpisodeIdentity EpisodeIdentifier::identify(std::size_t place) {
  const Episode episode = m_episodes[place];
  EpisodeIdentity identity = outline(episode);
  identity.head = headOf(episode, episode.length);
  identity.tail = hashOfStep(episode.last(m_steps.stride()), 0);
  return identity;
}

bool EpisodeIdentifier::isSame(std::size_t place, const EpisodeIdentity& marked, Likeness likeness) {
  const Episode episode = m_episodes[place];
  const EpisodeIdentity own = outline(episode);
  if (own.idBits != marked.idBits) return false;
  const auto endsAlike = [&](std::int64_t last) { return hashOfStep(last, 0) == marked.tail; };
  const auto startsAlike = [&] { return headOf(episode, marked.length) == marked.head; };
  const bool hasGrown = marked.isUnfinished && episode.length > marked.length;
  const std::int64_t last = episode.last(m_steps.stride());

  if (likeness == Likeness::InPlace) {
    // Lengths and ids alone are the same in any two runs of a task.
    if (m_leaves.empty() && (marked.returnBits == 0 || hasGrown)) return false;
    if (hasGrown)
      return startsAlike() && endsAlike(positionsOf(episode, m_steps)[static_cast<std::size_t>(marked.length - 1)]);
    if (own.returnBits != marked.returnBits) return false;
  }
  if (episode.length == marked.length && startsAlike() && endsAlike(last)) return true;
  if (likeness != Likeness::Loose) return false;
  if (hasGrown && startsAlike()) return true;
  if (!episode.mayLackStart) return false;
  return (marked.isUnfinished && marked.idBits) ||
         (episode.length < marked.length && !m_leaves.empty() && endsAlike(last));
}

std::uint64_t EpisodeIdentifier::hashOfStep(std::int64_t position, std::uint64_t hash) {
  for (auto& [reader, width, itemSize] : m_leaves) {
    hash = stableHash(
        {reader.view({position * width, (position + 1) * width}), static_cast<std::size_t>(width * itemSize)}, hash);
    reader.verify();
  }
  return hash;
}

std::uint64_t EpisodeIdentifier::headOf(const Episode& episode, std::int64_t length) {
  constexpr std::int64_t kHeadSteps = 8;
  std::uint64_t hash = 0;
  std::int64_t left = std::min(length, kHeadSteps);
  for (const Episode::Piece& piece : episode.pieces) {
    for (std::int64_t i = 0; i < piece.length && left > 0; ++i, --left)
      hash = hashOfStep(piece.first + i * m_steps.stride(), hash);
  }
  return hash;
}

void EpisodeIdentifier::match(const Marks& marks, std::vector<std::size_t>& waiting, Likeness likeness,
                              MarkPlaces& matched, const Job& job) {
  std::vector<bool> isTaken(marks.size());
  const auto claims = [&](std::size_t place, std::size_t mark) {
    job.checkpoint();
    if (matched.contains(place) || !isSame(place, marks[mark].identity, likeness)) return false;
    matched[place] = mark;
    isTaken[mark] = true;
    return true;
  };

  // Most are where they were. That also settles which of two equal episodes was meant.
  std::erase_if(waiting, [&](std::size_t mark) {
    const auto place = placeStartingAt(marks[mark].identity.start, m_steps, m_episodes);
    return place && claims(*place, mark);
  });
  if (likeness == Likeness::InPlace || waiting.empty()) return;

  const auto likenessOf = [](const EpisodeIdentity& each) {
    return std::tuple(each.length, each.returnBits, each.idBits);
  };
  std::map<decltype(likenessOf({})), std::multimap<std::uint64_t, std::size_t>> elsewhere;  // by head
  for (const std::size_t mark : waiting)
    elsewhere[likenessOf(marks[mark].identity)].emplace(marks[mark].identity.head, mark);
  std::vector<std::size_t> clipped;
  for (std::size_t place = 0; place < m_episodes.size() && !elsewhere.empty(); ++place) {
    const Episode episode = m_episodes[place];
    if (episode.mayLackStart && likeness == Likeness::Loose) clipped.push_back(place);
    const auto alike = elsewhere.find(likenessOf(outline(episode)));
    if (alike == elsewhere.end()) continue;
    job.checkpoint();
    const auto [first, end] = alike->second.equal_range(identify(place).head);
    const auto taken = std::find_if(first, end, [&](const auto& each) { return claims(place, each.second); });
    if (taken != end) alike->second.erase(taken);
    if (alike->second.empty()) elsewhere.erase(alike);
  }
  std::erase_if(waiting, [&](std::size_t mark) { return isTaken[mark]; });
  for (const std::size_t place : clipped) std::erase_if(waiting, [&](std::size_t mark) { return claims(place, mark); });
}

std::optional<std::size_t> placeStartingAt(const Shape& start, const Steps& steps, const EpisodeList& episodes) {
  const auto position = steps.positionOf(start);
  const std::size_t place = position ? episodes.placeFrom(*position) : episodes.size();
  return place < episodes.size() && episodes[place].first() == position ? std::optional(place) : std::nullopt;
}

}  // namespace tdscope
