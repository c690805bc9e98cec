// The mistakes that environments and data pipelines make again and again. Each finding is a strong hint, and no proof.

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/analysis/channels.h"
#include "core/base/text.h"
#include "core/check/check.h"
#include "core/dict/walk.h"
#include "core/episodes/finder/episodes.h"
#include "core/expression/computed.h"
#include "core/search/true_groups.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/sources/derived.h"
#include "core/vocabulary/results/pixel_layout.h"

namespace tdscope {
namespace {

bool showsPictures(const Steps& steps, const Tensor& leaf) {
  return looksLikePictures(leaf.shape(), leaf.dtype(), leaf.rank() - steps.batchSize().size());
}

std::int64_t countTrueSteps(const Steps& steps, const Tensor& truths, const Job& job) {
  return findTrueGroups(truths, truths.elementCount() / steps.count(), 0, job.part(0, 1)).count;
}

/// Compares the values that one leaf has at two steps.
class StepComparer {
 public:
  StepComparer(const Steps& steps, const Tensor& leaf)
      : m_earlier(leaf),
        m_later(m_earlier.fork()),
        m_width(leaf.elementCount() / steps.count()),
        m_itemSize(itemBytes(leaf.dtype())) {}

  bool areSame(std::int64_t a, std::int64_t b) {
    const Range first{a * m_width, (a + 1) * m_width};
    const Range second{b * m_width, (b + 1) * m_width};
    const bool same =
        std::memcmp(m_earlier.view(first), m_later.view(second), static_cast<std::size_t>(m_width * m_itemSize)) == 0;
    m_earlier.doneWith(first);
    m_later.doneWith(second);
    return same;
  }
  void verify() {
    m_earlier.verify();
    m_later.verify();
  }

 private:
  RegionReader m_earlier;
  RegionReader m_later;
  std::int64_t m_width;
  std::int64_t m_itemSize;
};

constexpr std::int64_t kFrozenSteps = 20;
constexpr std::int64_t kShortestFrozenEpisode = 10;

/// Where a camera first shows one frame for kFrozenSteps in a row, or for the whole of a shorter episode, while the
/// other observations move on. It looks at every tenth frame, and closer only where two of those are the same.
std::optional<std::int64_t> firstFrozenStep(StepComparer& camera, std::vector<StepComparer>& others,
                                            std::span<const std::int64_t> positions, const Job& job) {
  const auto length = std::ssize(positions);
  const std::int64_t wanted = std::min(length, kFrozenSteps);
  if (wanted < kShortestFrozenEpisode) return std::nullopt;
  const auto at = [&](std::int64_t step) { return positions[static_cast<std::size_t>(step)]; };
  const std::int64_t leap = wanted / 2;
  for (std::int64_t probe = 0; probe + leap < length; probe += leap) {
    job.checkpoint();
    if (!camera.areSame(at(probe), at(probe + leap))) continue;
    Range run{probe, probe + 1};
    while (run.begin > 0 && run.size() < wanted && camera.areSame(at(run.begin - 1), at(probe))) --run.begin;
    while (run.end < length && run.size() < wanted && camera.areSame(at(probe), at(run.end))) ++run.end;
    const auto moves = [&](StepComparer& other) { return !other.areSame(at(run.begin), at(run.end - 1)); };
    if (run.size() == wanted && (others.empty() || std::ranges::any_of(others, moves))) return at(run.begin);
  }
  return std::nullopt;
}

/// The first such step of each episode that has one.
std::vector<std::int64_t> findFrozenSteps(const Steps& steps, const EpisodeList& episodes, const Tensor& frames,
                                          std::vector<StepComparer>& others, const Job& job) {
  // Holes are frames that were never written, which would cost as much to compare as real ones.
  const Ranges stored = RegionReader(frames).storedPositions();
  const std::int64_t writtenSteps =
      ceilDiv(stored.empty() ? 0 : stored.back().end, frames.elementCount() / steps.count());
  const auto count = static_cast<std::int64_t>(episodes.size());
  const auto list = [&](const ScanCut& cut, Range parts, const Job& own) {
    StepComparer camera(steps, frames);
    std::vector<std::int64_t> frozen;
    for (Range places = cut.positionsOf(parts); !places.empty(); ++places.begin) {
      Episode episode = episodes[static_cast<std::size_t>(places.begin)];
      for (Episode::Piece& piece : episode.pieces)
        piece.length = std::min(piece.length, ceilDiv(writtenSteps - piece.first, steps.stride()));
      if (const auto step = firstFrozenStep(camera, others, positionsOf(episode, steps), own)) frozen.push_back(*step);
      own.advance(1, count);
    }
    camera.verify();
    for (StepComparer& other : others) other.verify();
    return frozen;
  };
  const std::int64_t bytesRead = totalSize(stored) * itemBytes(frames.dtype()) / (kFrozenSteps / 2);
  return sharedList<std::int64_t>(
      ScanCut::evenly({{0, count}}, count, count / kMostShards, bytesRead / std::max<std::int64_t>(count, 1)), job,
      list);
}

/// Whether a channel sits at one or both ends of its range on most steps, though it takes values between them too.
std::optional<double> saturatedShare(const Steps& steps, const Tensor& channel, const Statistics& stats,
                                     const Job& job) {
  constexpr double kLeastShare = 0.8;
  constexpr double kNearness = 0.01;
  const double low = toDouble(stats.finite->min);
  const double high = toDouble(stats.finite->max);
  const double range = high - low;
  // The mean of (high - x)(x - low), which is known already, is small only if most values are near an end.
  const double inward =
      (high - stats.finite->mean) * (stats.finite->mean - low) - stats.finite->std * stats.finite->std;
  if (!(inward <= range * range * ((1 - kLeastShare) / 4 + kNearness))) return std::nullopt;
  // An end at zero does not count: a force or a speed is often zero.
  const auto countNear = [&](double end, Binary within, double direction, const Job& own) {
    return countTrueSteps(steps,
                          computed(within, channel, end + direction * kNearness * std::min(std::abs(end), range)), own);
  };
  std::int64_t atLow = 0;
  std::int64_t atHigh = 0;
  ScanBranches branches(job);
  branches.run(job, [&](const Job& own) { atLow = countNear(low, Binary::LessOrEqual, 1, own); });
  branches.run(job, [&](const Job& own) { atHigh = countNear(high, Binary::GreaterOrEqual, -1, own); });
  branches.finish();
  const double share =
      static_cast<double>((low != 0 ? atLow : 0) + (high != 0 ? atHigh : 0)) / static_cast<double>(steps.count());
  const bool isTwoValued = atLow + atHigh + (low != 0 && high != 0 ? stats.zeros : 0) >= steps.count();  // a gripper
  return share >= kLeastShare && !isTwoValued ? std::optional(share) : std::nullopt;
}

void checkChannels(const Steps& steps, const Key& key, Severity severity, const Job& job, Problems& problems) {
  constexpr std::int64_t kMostCheckedChannels = 1024;
  const Tensor* leaf = steps.leaf(key);
  if (leaf == nullptr || !isFloating(leaf->dtype()) || leaf->elementCount() == 0 || showsPictures(steps, *leaf)) return;
  const Shape row = withLeading(leaf->shape(), steps.batchSize().size(), {});
  if (elementCount(row) > kMostCheckedChannels) return;
  const Tensor matrix = reshaped(*leaf, {steps.count(), elementCount(row)});
  const std::vector<Statistics> channels = computeChannelStatistics(matrix, 1, job);
  std::vector<std::string> dead;
  std::vector<std::string> saturated;
  ScanBranches branches(job);
  for (std::int64_t i = 0; i < std::ssize(channels); ++i) {
    const Statistics& stats = channels[static_cast<std::size_t>(i)];
    const std::string name = row.size() > 1 ? formatShape(unravel(i, row)) : std::to_string(i);
    if (!stats.finite) continue;
    if (stats.finite->min == stats.finite->max) {
      dead.push_back(fmt::format("{} (always {})", name, formatBriefly(stats.finite->min)));
      continue;
    }
    branches.run(job, [&](const Job& own) {
      if (const auto share = saturatedShare(steps, matrix[{Slice{}, i}], stats, own))
        saturated.push_back(fmt::format("{} ({:.0f}% of steps)", name, std::floor(100 * *share)));
    });
  }
  branches.finish();
  const auto dimensions = [](const std::vector<std::string>& some) {
    return (some.size() == 1 ? "dimension " : "dimensions ") + joinSome(some);
  };
  // A leaf that is constant throughout has a note already.
  const auto isLikeFirst = [&](const Statistics& each) {
    return each.finite && each.finite->min == channels[0].finite->min;
  };
  const bool isConstant = dead.size() == channels.size() && std::ranges::all_of(channels, isLikeFirst);
  if (!dead.empty() && !isConstant) problems.push_back({key, severity, "dead " + dimensions(dead)});
  if (!saturated.empty())
    problems.push_back({key, severity, "saturated at the ends of its range in " + dimensions(saturated)});
}

}  // namespace

void checkEndings(const Steps& steps, const Job& job, Problems& problems) {
  struct OfOneLength {
    std::int64_t length = 0;
    std::int64_t terminated = 0;
    std::int64_t firstEnd = 0;
  };
  OfOneLength longest;
  OfOneLength runnerUp;
  std::int64_t open = 0;
  std::int64_t truncated = 0;
  const EpisodeList episodes = findEpisodes(steps, job);
  for (std::size_t place = 0; place < episodes.size(); ++place) {
    const Episode episode = episodes[place];
    open += episode.isComplete() ? 0 : 1;
    truncated += episode.ending == Ending::Truncated ? 1 : 0;
    if (episode.length > longest.length) runnerUp = std::exchange(longest, {episode.length});
    if (episode.length < longest.length && episode.length > runnerUp.length) runnerUp = {episode.length};
    OfOneLength& tally = episode.length == longest.length ? longest : runnerUp;
    if (episode.length == tally.length && episode.ending == Ending::Terminated && tally.terminated++ == 0)
      tally.firstEnd = episode.last(steps.stride());
  }
  if (open > 0)
    problems.push_back({{}, Severity::Note, formatCount(open, "episode ends", "episodes end") + " with no done flag"});

  // A time limit piles episodes up at the greatest length. Real ends thin out towards it.
  constexpr std::int64_t kShortestLimit = 20;
  constexpr std::int64_t kFewestEpisodes = 5;
  const auto& roles = steps.layout().roles;
  if (truncated > 0 || longest.length < kShortestLimit ||
      longest.terminated < kFewestEpisodes + 3 * runnerUp.terminated)
    return;
  if (roles && roles->endsWithId && roles->truncated.empty()) return;  // a demonstration's flag says that it succeeded
  const Key key =
      roles ? (roles->terminated.empty() ? roles->truncated : roles->terminated) : Key{"next", "terminated"};
  const Shape index = steps.numberedIndex(longest.firstEnd);
  problems.push_back(
      {key, Severity::Warning,
       fmt::format("{} episodes are terminated at exactly {} steps, none is longer and none is truncated, "
                   "so a time limit seems to be recorded as termination; first at {}",
                   formatCount(longest.terminated), formatCount(longest.length), formatShape(index)),
       index});
}

void checkCameras(const Steps& steps, const Job& job, Problems& problems) {
  constexpr std::size_t kMostOthers = 8;
  std::vector<Key> cameras;
  std::vector<StepComparer> others;
  for (const Leaf& leaf : leavesOf(steps.root())) {
    const bool isNext = leaf.key[0].starts_with("next") || leaf.key[0] == "obs_next";
    if (!isNext && steps.leaf(leaf.key) != nullptr && showsPictures(steps, leaf.values) &&
        leaf.values.elementCount() > 0)
      cameras.push_back(leaf.key);
  }
  if (cameras.empty()) return;
  for (const auto& [key, next] : steps.observations()) {
    const Tensor& leaf = *steps.leaf(key);
    if (isFloating(leaf.dtype()) && !showsPictures(steps, leaf) && leaf.elementCount() > 0 &&
        others.size() < kMostOthers)
      others.emplace_back(steps, leaf);
  }
  const EpisodeList episodes = findEpisodes(steps, job.part(0, 1));
  ScanBranches branches(job);
  for (const Key& key : cameras) {
    std::vector<std::int64_t> frozen;
    branches.run(job.part(1, static_cast<double>(cameras.size())),
                 [&](const Job& own) { frozen = findFrozenSteps(steps, episodes, *steps.leaf(key), others, own); });
    if (frozen.empty()) continue;
    const Shape index = steps.numberedIndex(frozen[0]);
    problems.push_back({key, others.empty() ? Severity::Note : Severity::Warning,
                        fmt::format("the camera seems frozen in {}: its frames repeat{}, first at {}",
                                    formatCount(std::ssize(frozen), "episode", "episodes"),
                                    others.empty() ? "" : " while the other observations change", formatShape(index)),
                        index});
  }
  branches.finish();
}

void checkDimensions(const Steps& steps, const Job& job, Problems& problems) {
  constexpr std::int64_t kFewestSteps = 50;
  if (steps.count() < kFewestSteps) return;
  const std::vector<StepRoles::Observation> observations = steps.observations();
  const Job share = job.part(1, static_cast<double>(observations.size() + 1));
  ScanBranches branches(job);
  const auto check = [&](const Key& key, Severity severity) {
    branches.run(share, [&](const Job& own) { checkChannels(steps, key, severity, own, problems); });
  };
  if (const Key action = steps.actionKey(); !action.empty()) {
    for (const Leaf& leaf : leavesOf(steps.root().at(action), action)) check(leaf.key, Severity::Warning);
  }
  // Many sound environments observe a few constants.
  for (const auto& [key, next] : observations) {
    if (key != steps.actionKey()) check(key, Severity::Note);
  }
  branches.finish();
}

void checkNansAtEnds(const Steps& steps, const Job& job, Problems& problems) {
  const auto done = steps.done();
  // Problems name the keys as they are stored, which in a timeline says nothing of which leaves to read again.
  const auto hasError = [&](const Key& key) {
    return steps.layout().isTimeline() || std::ranges::any_of(problems, [&](const Problem& each) {
             return each.key == key && each.severity == Severity::Error;
           });
  };
  const auto checkOne = [&](const Key& key, const Tensor& values, const Job& own) {
    if (!done || isIntegral(values.dtype()) || steps.leaf(key) == nullptr || values.elementCount() == 0 ||
        !hasError(key))
      return;
    const Tensor hasNan = reduced(Reduction::Any, computed(Unary::IsNan, values), steps.batchSize().size());
    const TrueGroups found = findTrueGroups(hasNan, 1, 1, own.part(0, 1));
    if (found.count < 2 || countTrueSteps(steps, computed(Binary::Greater, hasNan, *done), own) > 0) return;
    problems.push_back(
        {key, Severity::Warning,
         fmt::format("NaN only on done steps, {} of them: an episode's last value was likely never written. "
                     "Multiplying by (1 - done) does not remove it",
                     formatCount(found.count)),
         steps.numberedIndex(found.first[0])});
  };
  ScanBranches branches(job);
  for (const Leaf& leaf : leavesOf(steps.root()))
    branches.run(job, [&](const Job& own) { checkOne(leaf.key, leaf.values, own); });
  branches.finish();
}

}  // namespace tdscope
