#include "core/inspect/review.h"

#include <bit>
#include <set>
#include <tuple>

#include "core/base/error.h"
#include "core/dict/walk.h"
#include "core/tensor/region_reader.h"

namespace tdscope {
namespace {

/// Reads what tells episodes apart.
class Identifier {
 public:
  Identifier(const Steps& steps, const EpisodeList& episodes) : m_steps(steps), m_episodes(episodes) {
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

  /// Without the hashes, and so with nothing read.
  [[nodiscard]] EpisodeIdentity outline(const Episode& episode) const {
    return {.length = episode.length,
            .idBits = m_steps.layout().madeId.empty() ? episode.idBits : std::nullopt,
            .isUnfinished = !episode.isComplete(),
            .start = m_steps.storedIndex(episode.first()),
            .returnBits = std::bit_cast<std::uint64_t>(episode.totalReturn)};
  }

  [[nodiscard]] EpisodeIdentity identify(std::size_t place) {
    const Episode episode = m_episodes[place];
    EpisodeIdentity identity = outline(episode);
    identity.head = headOf(episode, episode.length);
    identity.tail = hashOfStep(episode.last(m_steps.stride()), 0);
    return identity;
  }

  [[nodiscard]] bool isSame(std::size_t place, const EpisodeIdentity& marked) {
    const Episode episode = m_episodes[place];
    if (outline(episode).idBits != marked.idBits) return false;
    const auto endsAlike = [&] { return hashOfStep(episode.last(m_steps.stride()), 0) == marked.tail; };
    const auto startsAlike = [&] { return headOf(episode, marked.length) == marked.head; };
    if (episode.length == marked.length && startsAlike() && endsAlike()) return true;
    if (marked.isUnfinished && episode.length > marked.length && startsAlike()) return true;
    if (!episode.mayLackStart) return false;
    return (marked.isUnfinished && marked.idBits) ||
           (episode.length < marked.length && !m_leaves.empty() && endsAlike());
  }

 private:
  struct HashedLeaf {
    RegionReader reader;
    std::int64_t width;
    std::int64_t itemSize;
  };

  std::uint64_t hashOfStep(std::int64_t position, std::uint64_t hash) {
    for (auto& [reader, width, itemSize] : m_leaves) {
      hash = lastingHash(
          {reader.view({position * width, (position + 1) * width}), static_cast<std::size_t>(width * itemSize)}, hash);
      reader.verify();
    }
    return hash;
  }

  /// As it was when the episode had `length` steps.
  std::uint64_t headOf(const Episode& episode, std::int64_t length) {
    constexpr std::int64_t kHeadSteps = 8;
    std::uint64_t hash = 0;
    std::int64_t left = std::min(length, kHeadSteps);
    for (const Episode::Piece& piece : episode.pieces) {
      for (std::int64_t i = 0; i < piece.length && left > 0; ++i, --left)
        hash = hashOfStep(piece.first + i * m_steps.stride(), hash);
    }
    return hash;
  }

  const Steps& m_steps;
  const EpisodeList& m_episodes;
  std::vector<HashedLeaf> m_leaves;
};

Review::ByPlace matchMarks(std::vector<EpisodeMark> marks, const Steps& steps, const EpisodeList& episodes,
                           const Job& job) {
  Review::ByPlace matched;
  if (marks.empty() || episodes.size() == 0) return matched;
  Identifier identifier(steps, episodes);
  const auto claims = [&](std::size_t place, const EpisodeMark& mark) {
    job.checkpoint();
    return place < episodes.size() && !matched.contains(place) && identifier.isSame(place, mark.identity) &&
           matched.emplace(place, mark).second;
  };
  // Most are where they were. That also settles which of two equal episodes was meant.
  std::erase_if(marks, [&](const EpisodeMark& mark) {
    const auto position = steps.positionOf(mark.identity.start);
    const std::size_t place = position ? episodes.placeFrom(*position) : episodes.size();
    return place < episodes.size() && episodes[place].first() == position && claims(place, mark);
  });
  for (std::size_t place = 0; place < episodes.size() && episodes[place].mayLackStart; ++place)
    std::erase_if(marks, [&](const EpisodeMark& mark) { return claims(place, mark); });

  const auto likenessOf = [](const EpisodeIdentity& each) {
    return std::tuple(each.length, each.returnBits, each.idBits);
  };
  std::map<decltype(likenessOf({})), std::multimap<std::uint64_t, const EpisodeMark*>> elsewhere;  // by head
  for (const EpisodeMark& mark : marks) elsewhere[likenessOf(mark.identity)].emplace(mark.identity.head, &mark);
  for (std::size_t place = 0; place < episodes.size() && !elsewhere.empty(); ++place) {
    const auto alike = elsewhere.find(likenessOf(identifier.outline(episodes[place])));
    if (alike == elsewhere.end()) continue;
    job.checkpoint();
    const auto [first, end] = alike->second.equal_range(identifier.identify(place).head);
    const auto taken = std::find_if(first, end, [&](const auto& each) { return claims(place, *each.second); });
    if (taken != end) alike->second.erase(taken);
    if (alike->second.empty()) elsewhere.erase(alike);
  }
  return matched;
}

}  // namespace

Review::Review(const Dataset& dataset, const Steps& steps, const EpisodeList& episodes, const Job& job)
    : m_dataset(dataset), m_steps(steps), m_episodes(episodes) {
  try {
    m_marks = std::make_shared<const ByPlace>(matchMarks(readMarks(dataset), steps, episodes, job));
  } catch (const Error& error) {
    m_warning = std::string("The marks are not shown. ") + error.what();
  }
}

std::shared_ptr<const Review::ByPlace> Review::marks() const {
  const std::lock_guard lock(m_mutex);
  return m_marks;
}

void Review::mark(const std::vector<std::size_t>& places, std::optional<Decision> decision,
                  const std::optional<std::string>& note, const Job& job) {
  ByPlace now;
  changeMarks(m_dataset, [&](std::vector<EpisodeMark>& stored) {
    // Matched afresh, since another list or another program may have marked meanwhile.
    now = matchMarks(stored, m_steps, m_episodes, job);
    const auto keyOf = [](const EpisodeIdentity& each) {
      return std::tuple(each.head, each.tail, each.length, formatShape(each.start));
    };
    std::set<decltype(keyOf({}))> replaced;
    Identifier identifier(m_steps, m_episodes);
    std::vector<EpisodeMark> changed;
    for (const std::size_t place : std::set(places.begin(), places.end())) {
      job.checkpoint();
      if (now.contains(place)) replaced.insert(keyOf(now[place].identity));
      EpisodeMark& mark = now[place];
      mark = {identifier.identify(place), decision.value_or(mark.decision), note.value_or(mark.note)};
      if (mark.decision == Decision::None && mark.note.empty()) {
        now.erase(place);
      } else {
        changed.push_back(mark);
      }
    }
    std::erase_if(stored, [&](const EpisodeMark& mark) { return replaced.contains(keyOf(mark.identity)); });
    stored.insert(stored.end(), changed.begin(), changed.end());
  });
  const std::lock_guard lock(m_mutex);
  m_marks = std::make_shared<const ByPlace>(std::move(now));
}

}  // namespace tdscope
