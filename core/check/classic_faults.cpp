#include "core/check/classic_faults.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "core/analysis/channels.h"
#include "core/base/text.h"
#include "core/check/frozen_cameras.h"
#include "core/dict/walk.h"
#include "core/expression/computed.h"
#include "core/search/true_groups.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {

namespace {

/// A leaf as a matrix with a row for each step.
struct StepChannelsInput {
  StepsInput steps;
  Key key;

  [[nodiscard]] Shape rowShape(ScanContext& context) const {
    const Steps& all = steps.resolve(context);
    return withLeading(all.leaf(key)->shape(), all.batchSize().size(), {});
  }
  [[nodiscard]] Tensor matrix(ScanContext& context) const {
    const Steps& all = steps.resolve(context);
    return reshaped(*all.leaf(key), {all.count(), elementCount(rowShape(context))});
  }
  [[nodiscard]] ChannelViews resolve(ScanContext& context) const { return ChannelViews::of(matrix(context), 1); }
};

/// Where one of its channels is on one side of a bound.
struct BeyondBoundInput {
  StepChannelsInput leaf;
  std::int64_t channel = 0;
  Binary comparison = Binary::LessOrEqual;
  double bound = 0;

  [[nodiscard]] Tensor resolve(ScanContext& context) const {
    return computed(comparison, leaf.matrix(context)[{Slice{}, channel}], bound);
  }
};

/// A channel that may sit at one or both ends of its range on most steps, though it takes values between them too.
struct SaturationSuspect {
  static constexpr double kLeastShare = 0.8;
  static constexpr double kNearness = 0.01;

  std::string name;
  Statistics stats;
  std::int64_t atLow = 0;
  std::int64_t atHigh = 0;

  [[nodiscard]] double low() const { return toDouble(stats.finite->min); }
  [[nodiscard]] double high() const { return toDouble(stats.finite->max); }
  [[nodiscard]] double marginAt(double end) const { return kNearness * std::min(std::abs(end), high() - low()); }

  /// The mean of (high - x)(x - low), which is known already, is small only if most values are near an end.
  [[nodiscard]] bool isWorthCounting() const {
    const double range = high() - low();
    const double inward =
        (high() - stats.finite->mean) * (stats.finite->mean - low()) - stats.finite->std * stats.finite->std;
    return inward <= range * range * ((1 - kLeastShare) / 4 + kNearness);
  }

  /// Once they are counted. An end at zero does not count: a force or a speed is often zero.
  [[nodiscard]] std::optional<double> saturatedShare() const {
    const double share =
        static_cast<double>((low() != 0 ? atLow : 0) + (high() != 0 ? atHigh : 0)) / static_cast<double>(stats.count);
    const bool isTwoValued =
        atLow + atHigh + (low() != 0 && high() != 0 ? stats.zeros : 0) >= stats.count;  // a gripper
    return share >= kLeastShare && !isTwoValued ? std::optional(share) : std::nullopt;
  }
};

std::string listDimensions(const std::vector<std::string>& some) {
  return (some.size() == 1 ? "dimension " : "dimensions ") + joinSome(some);
}

void judgeChannels(const Scans& scans, const StepChannelsInput& leaf, const std::vector<Statistics>& channels,
                   Severity severity, Findings& findings) {
  const Shape row = leaf.rowShape(scans.context());
  std::vector<std::string> dead;
  const auto suspects = std::make_shared<std::deque<SaturationSuspect>>();
  for (std::int64_t i = 0; i < std::ssize(channels); ++i) {
    const SaturationSuspect channel{row.size() > 1 ? formatShape(unravel(i, row)) : std::to_string(i),
                                    channels[static_cast<std::size_t>(i)]};
    const auto& finite = channel.stats.finite;
    if (finite && finite->min == finite->max) {
      dead.push_back(fmt::format("{} (always {})", channel.name, formatBriefly(finite->min)));
    } else if (finite && channel.isWorthCounting()) {
      SaturationSuspect& suspect = suspects->emplace_back(channel);
      const auto count = [&](Binary comparison, double bound, std::int64_t& into) {
        scans.add(Scan{BeyondBoundInput{leaf, i, comparison, bound}, TrueGroupsOf{.most = 0}},
                  [&into](const TrueGroups& found, const Scans&) { into = found.count; });
      };
      count(Binary::LessOrEqual, suspect.low() + suspect.marginAt(suspect.low()), suspect.atLow);
      count(Binary::GreaterOrEqual, suspect.high() - suspect.marginAt(suspect.high()), suspect.atHigh);
    }
  }
  // A leaf that is constant throughout has a note already.
  const auto isLikeFirst = [&](const Statistics& each) {
    return each.finite && each.finite->min == channels[0].finite->min;
  };
  const bool isConstant = dead.size() == channels.size() && std::ranges::all_of(channels, isLikeFirst);
  if (!dead.empty() && !isConstant) findings.add({leaf.key, severity, "dead " + listDimensions(dead)});
  findings.addLater([suspects, key = leaf.key, severity] {
    std::vector<std::string> saturated;
    for (const SaturationSuspect& suspect : *suspects) {
      if (const auto share = suspect.saturatedShare())
        saturated.push_back(fmt::format("{} ({:.0f}% of steps)", suspect.name, std::floor(100 * *share)));
    }
    return saturated.empty()
               ? Problems()
               : Problems{{key, severity, "saturated at the ends of its range in " + listDimensions(saturated)}};
  });
}

void checkChannels(const Scans& scans, const StepChannelsInput& input, Severity severity, Findings& findings) {
  constexpr std::int64_t kMostCheckedChannels = 1024;
  const Steps& steps = input.steps.resolve(scans.context());
  const Tensor* leaf = steps.leaf(input.key);
  if (leaf == nullptr || !isFloating(leaf->dtype()) || leaf->elementCount() == 0 || showsPictures(steps, *leaf) ||
      elementCount(input.rowShape(scans.context())) > kMostCheckedChannels)
    return;
  scans.add(Scan{input, ChannelStatisticsOf()},
            [input, severity, &findings](const std::vector<Statistics>& channels, const Scans& next) {
              judgeChannels(next, input, channels, severity, findings);
            });
}

void checkEndings(const Steps& steps, const EpisodeList& episodes, Findings& findings) {
  struct OfOneLength {
    std::int64_t length = 0;
    std::int64_t terminated = 0;
    std::int64_t firstEnd = 0;
  };
  OfOneLength longest;
  OfOneLength runnerUp;
  std::int64_t open = 0;
  std::int64_t truncated = 0;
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
    findings.add({{}, Severity::Note, formatCount(open, "episode ends", "episodes end") + " with no done flag"});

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
  findings.add({key, Severity::Warning,
                fmt::format("{} episodes are terminated at exactly {} steps, none is longer and none is truncated, "
                            "so a time limit seems to be recorded as termination; first at {}",
                            formatCount(longest.terminated), formatCount(longest.length), formatShape(index)),
                index});
}

void checkCameras(const Scans& scans, StepsInput input, const EpisodeList& episodes, Findings& findings) {
  const Steps& steps = input.resolve(scans.context());
  const Cameras::Made& leaves = scans.context().get(Cameras{input});
  const bool isAlone = leaves.others.empty();
  for (const Key& key : leaves.cameras) {
    const auto report = [key, isAlone, &steps, &own = findings.reserve()](const std::vector<std::int64_t>& frozen,
                                                                          const Scans&) {
      if (frozen.empty()) return;
      const Shape index = steps.numberedIndex(frozen[0]);
      own.add({key, isAlone ? Severity::Note : Severity::Warning,
               fmt::format("the camera seems frozen in {}: its frames repeat{}, first at {}",
                           formatCount(std::ssize(frozen), "episode", "episodes"),
                           isAlone ? "" : " while the other observations change", formatShape(index)),
               index});
    };
    scans.part(1, static_cast<double>(leaves.cameras.size()))
        .add(Scan{CameraInput{input, key}, FrozenStepsOf{episodes}}, report);
  }
}

/// The steps at which a leaf has a NaN.
struct NanStepsInput {
  StepsInput steps;
  Key key;
  bool leavesOutEnds = false;

  [[nodiscard]] Tensor resolve(ScanContext& context) const {
    const Steps& all = steps.resolve(context);
    const Tensor hasNan = reduced(Reduction::Any, computed(Unary::IsNan, *all.leaf(key)), all.batchSize().size());
    return leavesOutEnds ? computed(Binary::Greater, hasNan, *all.done()) : hasNan;
  }
};

void checkWhereNansAre(const Scans& scans, const NanStepsInput& nans, Findings& findings) {
  scans.add(Scan{nans, TrueGroupsOf()}, [nans, &findings](const TrueGroups& found, const Scans& next) {
    if (found.count < 2) return;
    const Problem problem{
        nans.key, Severity::Warning,
        fmt::format("NaN only on done steps, {} of them: an episode's last value was likely never written. "
                    "Multiplying by (1 - done) does not remove it",
                    formatCount(found.count)),
        nans.steps.resolve(next.context()).numberedIndex(found.first[0])};
    next.add(Scan{NanStepsInput{nans.steps, nans.key, true}, TrueGroupsOf{.most = 0}},
             [problem, &findings](const TrueGroups& elsewhere, const Scans&) {
               if (elsewhere.count == 0) findings.add(problem);
             });
  });
}

}  // namespace

void checkDimensions(const Scans& scans, StepsInput input, Findings& findings) {
  constexpr std::int64_t kFewestSteps = 50;
  const Steps& steps = input.resolve(scans.context());
  if (steps.count() < kFewestSteps) return;
  const std::vector<StepRoles::Observation> observations = steps.observations();
  const Scans share = scans.part(1, static_cast<double>(observations.size() + 1));
  if (const Key action = steps.actionKey(); !action.empty()) {
    for (const Leaf& leaf : leavesOf(steps.root().at(action), action))
      checkChannels(share, {input, leaf.key}, Severity::Warning, findings.reserve());
  }
  // Many sound environments observe a few constants.
  for (const auto& [key, next] : observations) {
    if (key != steps.actionKey()) checkChannels(share, {input, key}, Severity::Note, findings.reserve());
  }
}

void checkEpisodes(const Scans& scans, StepsInput input, Findings& findings) {
  const auto judge = [input, &findings](const EpisodeList& fragments, const Scans& next) {
    const Steps& steps = input.resolve(next.context());
    const EpisodeList episodes = joinedById(fragments, steps, next.job().part(0, 1));
    checkEndings(steps, episodes, findings);
    checkCameras(next, input, episodes, findings);
  };
  scans.add(FragmentsScan{input}, judge, 0.5);
}

void checkNansAtEnds(const Scans& scans, StepsInput input, const Problems& problems, Findings& findings) {
  const Steps& steps = input.resolve(scans.context());
  // Problems name the keys as they are stored, which in a timeline says nothing of which leaves to read again.
  const auto hasError = [&](const Key& key) {
    return steps.layout().isTimeline() || std::ranges::any_of(problems, [&](const Problem& each) {
             return each.key == key && each.severity == Severity::Error;
           });
  };
  for (const auto& [key, values] : leavesOf(steps.root())) {
    if (!isIntegral(values.dtype()) && steps.leaf(key) != nullptr && values.elementCount() > 0 && hasError(key))
      checkWhereNansAre(scans, {input, key}, findings.reserve());
  }
}

}  // namespace tdscope
