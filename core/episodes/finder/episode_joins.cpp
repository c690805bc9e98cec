// Which fragments are one episode.

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/episodes/finder/episodes.h"
#include "core/expression/computed.h"
#include "core/tensor/convert.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

using FragmentSpan = EpisodeList::Fragments::Span;

/// One step of a leaf at a time, as doubles.
class StepReader {
 public:
  StepReader(const Tensor& leaf, std::int64_t stepCount)
      : m_reader(leaf), m_dtype(leaf.dtype()), m_values(static_cast<std::size_t>(leaf.elementCount() / stepCount)) {}

  const std::vector<double>& at(std::int64_t step) {
    const auto width = std::ssize(m_values);
    toReals(m_dtype, m_reader.view({step * width, (step + 1) * width}), m_values.data(), width);
    return m_values;
  }
  void verify() { m_reader.verify(); }

 private:
  RegionReader m_reader;
  DType m_dtype;
  std::vector<double> m_values;
};

/// Two leaves, of which one says at each step what the other will be at the following one.
class Continuity {
 public:
  Continuity(const Steps& steps, const Tensor& predicted, const Tensor& found)
      : m_predicted(predicted, steps.count()), m_found(found, steps.count()) {}

  bool holds(std::int64_t earlier, std::int64_t later) {
    return std::ranges::equal(m_predicted.at(earlier), m_found.at(later),
                              [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); });
  }
  void verify() {
    m_predicted.verify();
    m_found.verify();
  }

 private:
  StepReader m_predicted;
  StepReader m_found;
};

/// What tells whether one step follows another. A leaf is trusted only if it tells that rightly within fragments.
std::optional<Continuity> continuityOf(const EpisodeList::Fragments& all, const Steps& steps) {
  constexpr std::size_t kMostSamples = 32;
  std::vector<std::int64_t> inner;  // steps that their fragment goes on after
  for (std::size_t i = 0; i < all.spans.size() && inner.size() < kMostSamples; ++i) {
    if (all.spans[i].length > 1) inner.push_back(all.spans[i].first);
  }
  const auto holdsMostly = [&](Continuity& test, std::int64_t distance) {
    const auto count =
        std::ranges::count_if(inner, [&](std::int64_t step) { return test.holds(step, step + distance); });
    return 4 * count >= 3 * std::ssize(inner);
  };
  if (const Tensor* counts = steps.leaf({"step_count"}); counts != nullptr && counts->elementCount() > 0) {
    if (Continuity test(steps, computed(Binary::Add, *counts, 1), *counts); holdsMostly(test, steps.stride()))
      return test;
  }
  if (const auto isFirst = steps.flag({"is_init"}))
    return Continuity(steps, zeroBytesTensor(DType::Bool, steps.batchSize()), *isFirst);
  std::vector<StepRoles::Observation> observations = steps.observations();
  std::erase_if(observations,
                [&](const auto& each) { return each.next.empty() || steps.leaf(each.key)->elementCount() == 0; });
  std::ranges::stable_sort(observations, {}, [&](const auto& each) { return steps.leaf(each.key)->byteSize(); });
  for (const auto& [key, next] : observations) {
    // One that seldom changes would hold between any two steps.
    if (Continuity test(steps, *steps.leaf(next), *steps.leaf(key));
        holdsMostly(test, steps.stride()) && !holdsMostly(test, 0))
      return test;
  }
  return std::nullopt;
}

/// The fragments at which a new collector has begun, which counts its ids from the start again. That shows once an id
/// recurs whose episode has ended, and is placed where the ids dropped the furthest before.
std::vector<std::size_t> collectorRestarts(const EpisodeList::Fragments& all, const Job& job) {
  std::vector<std::size_t> restarts;
  std::unordered_map<std::uint64_t, std::size_t> ended;
  for (std::size_t i = 0; i < all.spans.size(); ++i) {
    if (const auto earlier = ended.find(all.spans[i].idBits); earlier != ended.end()) {
      if (earlier->second + 1 == i) return {};  // these ids name environments, and not episodes
      job.checkpoint();
      const auto dropAt = [&](std::size_t at) {
        return static_cast<std::int64_t>(all.spans[at - 1].idBits - all.spans[at].idBits);
      };
      std::size_t restart = i;
      for (std::size_t at = i; at > earlier->second; --at) restart = dropAt(at) > dropAt(restart) ? at : restart;
      restarts.push_back(i = restart);
      ended = {};
    }
    if (isFlagged(all.endings[i])) ended.emplace(all.spans[i].idBits, i);
  }
  return restarts;
}

/// For each fragment, the next of its id and its track, if no flag has ended it; else 0.
std::vector<std::size_t> nextOfEachId(const EpisodeList::Fragments& all, std::int64_t stride) {
  std::vector<std::size_t> next(all.spans.size());
  struct Hash {
    std::size_t operator()(const std::pair<std::uint64_t, std::int64_t>& key) const {
      return std::hash<std::uint64_t>()(key.first * 31 + static_cast<std::uint64_t>(key.second));
    }
  };
  std::unordered_map<std::pair<std::uint64_t, std::int64_t>, std::size_t, Hash> open;
  for (std::size_t i = 0; i < all.spans.size(); ++i) {
    const std::pair key(all.spans[i].idBits, all.spans[i].first % stride);
    if (const auto earlier = open.empty() ? open.end() : open.find(key); earlier != open.end()) {
      next[earlier->second] = i;
      open.erase(earlier);
    }
    if (!isFlagged(all.endings[i])) open.emplace(key, i);
  }
  return next;
}

/// Takes out each join that the data speaks against.
void dropFalseJoins(std::vector<std::size_t>& next, const EpisodeList::Fragments& all, const Steps& steps,
                    const Job& job) {
  if (std::optional<Continuity> continuity = continuityOf(all, steps)) {
    for (std::size_t i = 0; i < next.size(); ++i) {
      if (next[i] == 0) continue;
      job.checkpoint();
      const FragmentSpan& span = all.spans[i];
      if (!continuity->holds(span.first + (span.length - 1) * steps.stride(), all.spans[next[i]].first)) next[i] = 0;
    }
    return continuity->verify();
  }
  // With no flags, two recordings end to end look just like interleaved environments. One id alone shows none.
  const auto differ = [](const FragmentSpan& a, const FragmentSpan& b) { return a.idBits != b.idBits; };
  if (!steps.done() || std::ranges::adjacent_find(all.spans, differ) == all.spans.end()) {
    std::ranges::fill(next, 0);
    return;
  }
  const std::vector<std::size_t> restarts = collectorRestarts(all, job);
  for (std::size_t i = 0; i < next.size(); ++i) {
    if (const auto restart = std::ranges::upper_bound(restarts, i); restart != restarts.end() && *restart <= next[i])
      next[i] = 0;
  }
}

/// Of a ring that has wrapped: each environment's oldest fragment, which comes before any that continues another.
std::vector<std::size_t> clippedHeads(const EpisodeList::Fragments& all, std::size_t firstContinuing,
                                      const Steps& steps) {
  std::vector<std::size_t> clipped;
  const auto flags = steps.first();
  std::optional<StepReader> isFirst;
  if (flags) isFirst.emplace(*flags, steps.count());
  for (std::size_t i = 1; i < firstContinuing; ++i) {
    const bool followsAnEnd = isFlagged(all.endings[i - 1]) && all.spans[i].idBits > all.spans[i - 1].idBits;
    if (isFirst ? isFirst->at(all.spans[i].first)[0] == 0 : !followsAnEnd) clipped.push_back(i);
  }
  if (isFirst) isFirst->verify();
  return clipped;
}

bool joinsAny(const std::vector<std::size_t>& next) {
  return std::ranges::any_of(next, [](std::size_t each) { return each != 0; });
}

// Each of these two gives Joins::next, or nothing if no fragment can be continued.

std::vector<std::size_t> nextByIds(const EpisodeList::Fragments& all, const Steps& steps, const Job& job) {
  const auto staysOrFalls = [](const FragmentSpan& a, const FragmentSpan& b) { return a.idBits >= b.idBits; };
  if (!all.hasIds || std::ranges::adjacent_find(all.spans, staysOrFalls) == all.spans.end()) return {};
  std::vector<std::size_t> next = nextOfEachId(all, steps.stride());
  if (joinsAny(next)) dropFalseJoins(next, all, steps, job);
  return next;
}

std::vector<std::size_t> nextAcrossChunks(const EpisodeList& fragments, const Steps& steps) {
  const EpisodeList::Fragments& all = fragments.fragments();
  const bool flagsStarts = steps.first().has_value();
  std::vector<std::size_t> next(all.spans.size());
  for (const ChunkJoin& join : steps.layout().chunkJoins) {
    const std::size_t later = fragments.placeFrom(join.next);
    const bool startsAfresh = flagsStarts && !std::ranges::binary_search(all.clippedStarts, join.next);
    if (later == all.spans.size() || startsAfresh) continue;
    const std::size_t earlier = fragments.placeFrom(join.last + 1) - 1;
    if (!isFlagged(all.endings[earlier])) next[earlier] = later;
  }
  return next;
}

}  // namespace

EpisodeList joinedById(const EpisodeList& fragments, const Steps& steps, const Job& job) {
  const EpisodeList::Fragments& all = fragments.fragments();
  const bool areOfChunks = !steps.layout().chunkJoins.empty() && steps.idKey() == steps.layout().madeId;
  auto joins = std::make_shared<EpisodeList::Joins>(
      EpisodeList::Joins{.next = areOfChunks ? nextAcrossChunks(fragments, steps) : nextByIds(all, steps, job)});
  if (!joinsAny(joins->next)) return fragments;
  std::vector<bool> continues(all.spans.size());
  for (std::size_t i = 0; i < continues.size(); ++i) {
    if (!continues[i]) joins->heads.push_back(i);
    if (joins->next[i] == 0) continue;
    continues[joins->next[i]] = true;
    joins->firstUnfinished = areOfChunks ? continues.size() : i + 1;
  }
  if (steps.hasWrapped()) {
    const auto firstContinuing = std::find(continues.begin(), continues.end(), true) - continues.begin();
    joins->clipped = clippedHeads(all, static_cast<std::size_t>(firstContinuing), steps);
  }
  return {fragments, std::move(joins)};
}

}  // namespace tdscope
