#include "core/views/statistics/profile_query.h"

#include <fmt/format.h>

#include "core/analysis/quantiles/quantile_search.h"
#include "core/base/text.h"
#include "core/dict/leaf_scan.h"
#include "core/scan/scans.h"
#include "core/views/statistics/masks.h"

namespace tdscope {
namespace {

void checkProfileOptions(const ProfileOptions& options) {
  if (options.quantiles.size() > kMostQuantiles)
    throw Error(ErrorKind::Refused, fmt::format("at most {} quantiles can be found at once", kMostQuantiles));
  for (const double fraction : options.quantiles) {
    if (!(fraction >= 0 && fraction <= 1))
      throw Error(ErrorKind::Argument, fmt::format("a quantile is from 0 to 1, not {}", fraction));
  }
}

std::string obstacleToAxis(const Node& leaf, std::int64_t axis, std::size_t quantileCount) {
  if (leaf.as<Jagged>() != nullptr) return "a jagged leaf has no axis of one length; pick a row with an index";
  const Shape shape = leaf.values()->shape();
  const auto rank = static_cast<std::int64_t>(shape.size());
  if (axis < -rank || axis >= rank) return fmt::format("the shape {} has no axis {}", formatShape(shape), axis);
  const std::int64_t most = kMostProfileNumbers / std::max<std::int64_t>(static_cast<std::int64_t>(quantileCount), 1);
  if (shape[static_cast<std::size_t>((axis + rank) % rank)] <= most) return {};
  return fmt::format("axis {} has more than the limit of {} positions; take some with an index", axis,
                     formatCount(most));
}

/// A leaf's values, with its mask, as one channel or as one for each position along an axis.
struct ProfiledInput {
  ListedLeafInput leaf;
  std::string mask;
  std::optional<std::int64_t> axis;

  [[nodiscard]] ChannelViews resolve(ScanContext& context) const {
    const Selection& selection = leaf.list.selection;
    const auto& [key, values] = leaf.leaf(context);
    const auto rank = static_cast<std::int64_t>(values.rank());
    return ChannelViews::of(
        partOf(values, selection.part),
        axis ? std::optional(static_cast<std::size_t>((*axis + rank) % rank)) : std::nullopt,
        mask.empty() ? std::nullopt : std::optional(*context.get(Masks{selection, mask}).at(key).values()));
  }
};

void addRankPasses(const Scans& scans, const ProfiledInput& input, const std::shared_ptr<QuantileSearch>& search,
                   std::vector<Profile>& profiles) {
  if (auto pass = search->nextPass()) {
    const auto then = [input, search, &profiles](RankTally tally, const Scans& next) {
      search->take(std::move(tally));
      addRankPasses(next, input, search, profiles);
    };
    return scans.add(Scan{input, std::move(*pass)}, then, 0.9);  // it is usually the last
  }
  std::vector<std::vector<double>> quantiles = search->quantiles();
  for (std::size_t i = 0; i < profiles.size(); ++i) profiles[i].quantiles = std::move(quantiles[i]);
}

void addProfileScans(const Scans& scans, const ProfiledInput& input, std::span<const double> fractions,
                     std::vector<Profile>& profiles) {
  const auto then = [input, fractions, &profiles](SampledStatistics found, const Scans& next) {
    profiles.reserve(found.channels.size());
    for (const Statistics& each : found.channels) profiles.push_back({each});
    if (!fractions.empty())
      addRankPasses(next, input, std::make_shared<QuantileSearch>(std::move(found), fractions), profiles);
  };
  const double share = fractions.empty() ? 1 : 0.5;
  if (input.mask.empty() && input.resolve(scans.context()).layout.channels == 1)
    return scans.add(Scan{input, SampledStatisticsOf<true>{!fractions.empty()}}, then, share);
  scans.add(Scan{input, SampledStatisticsOf<false>{!fractions.empty()}}, then, share);
}

/// Empty if the leaf can be profiled.
std::string obstacleTo(const Node& top, const Key& key, const Node* masks, const ProfileOptions& options) {
  const Node* mask = masks != nullptr ? masks->find(key) : nullptr;
  if (masks != nullptr && mask == nullptr) return "the mask does not fit";
  if (mask != nullptr && mask->as<Damaged>() != nullptr) return mask->as<Damaged>()->error;
  return options.axis ? obstacleToAxis(top.at(key), *options.axis, options.quantiles.size()) : "";
}

}  // namespace

std::vector<LeafProfile> queryProfiles(const Dataset& dataset, const ProfileRequest& request, const Job& job) {
  const ProfileOptions& options = request.options;
  checkProfileOptions(options);
  const Selection selection =
      options.axis ? request.selection : inStoredOrder(dataset, request.selection).value_or(request.selection);
  ScanContext context(dataset, job);
  const ListedLeaves list{selection, true};
  const ListedLeaves::Made& listed = context.get(list);
  const Node* masks = options.mask.empty() ? nullptr : &context.get(Masks{selection, options.mask});
  const Node top = resolve(dataset, selection);

  struct Scanned {
    std::vector<Profile> profiles;
    std::string error;
  };
  std::vector<std::array<Scanned, 2>> scanned(listed.leaves.size());  // as a whole, and by channel
  std::vector<LeafProfile> found;
  const std::vector<double> shares = sharesOfLeaves(listed.leaves);
  runScans(context, job, [&](const Scans& scans) {
    for (std::size_t i = 0; i < listed.leaves.size(); ++i) {
      const Key& key = listed.leaves[i].key;
      const std::string& skipped = found.emplace_back(LeafProfile{listed.places[i]}).skipped =
          obstacleTo(top, key, masks, options);
      if (key.empty() && !skipped.empty()) throw Error(ErrorKind::Argument, skipped, {}, formatKey(selection.key));
      if (!skipped.empty()) continue;
      const auto add = [&](std::optional<std::int64_t> axis, Scanned& into) {
        scans.part(shares[i], options.axis && !request.channelsOnly ? 2 : 1)
            .catching([&into](const Error& error) { into.error = error.what(); },
                      [&](const Scans& own) {
                        addProfileScans(own, {{list, i}, options.mask, axis}, options.quantiles, into.profiles);
                      });
      };
      if (!request.channelsOnly) add(std::nullopt, scanned[i][0]);
      if (options.axis) add(options.axis, scanned[i][1]);
    }
  });
  for (std::size_t i = 0; i < found.size(); ++i) {
    auto& [whole, channels] = scanned[i];
    found[i].error = whole.error.empty() ? channels.error : whole.error;
    if (!found[i].error.empty()) continue;
    if (!whole.profiles.empty()) found[i].whole = whole.profiles[0];
    found[i].channels = std::move(channels.profiles);
  }
  return found;
}

}  // namespace tdscope
