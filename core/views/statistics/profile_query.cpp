#include "core/views/statistics/profile_query.h"

#include <fmt/format.h>

#include "core/analysis/quantiles.h"
#include "core/base/text.h"
#include "core/dict/leaf_scan.h"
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

/// Empty if nothing stands in the way.
std::string obstacleToAxis(const Node& leaf, const ProfileOptions& options) {
  if (!options.axis) return {};
  if (leaf.as<Jagged>() != nullptr) return "a jagged leaf has no axis of one length; pick a row with an index";
  const Shape shape = leaf.values()->shape();
  const auto rank = static_cast<std::int64_t>(shape.size());
  if (*options.axis < -rank || *options.axis >= rank)
    return fmt::format("the shape {} has no axis {}", formatShape(shape), *options.axis);
  const std::int64_t most = kMostProfileNumbers / std::max<std::int64_t>(std::ssize(options.quantiles), 1);
  if (shape[static_cast<std::size_t>((*options.axis + rank) % rank)] <= most) return {};
  return fmt::format("axis {} has more than the limit of {} positions; take some with an index", *options.axis,
                     formatCount(most));
}

std::vector<Profile> profilesOf(const ChannelViews& channels, std::span<const double> fractions, const Job& job) {
  const double passes = fractions.empty() ? 1 : 4;
  const std::vector<Statistics> statistics =
      channels.views.size() == 1 && channels.layout.channels == 1
          ? std::vector{computeStatistics(channels.views[0], job.part(1, passes))}
          : planChannelStatistics(channels).run(job.part(1, passes));
  auto quantiles = computeQuantiles(channels, statistics, fractions, job.part(passes - 1, passes));
  std::vector<Profile> profiles;
  for (std::size_t i = 0; i < statistics.size(); ++i) profiles.push_back({statistics[i], std::move(quantiles[i])});
  return profiles;
}

void profileLeaf(const Tensor& values, const std::optional<Tensor>& mask, const ProfileRequest& request,
                 LeafProfile& found, const Job& job) {
  const ProfileOptions& options = request.options;
  const double scans = options.axis && !request.channelsOnly ? 2 : 1;
  ScanBranches branches(job);
  branches.run(job.part(1, scans), [&](const Job& share) {
    if (!request.channelsOnly)
      found.whole = profilesOf(ChannelViews::of(values, std::nullopt, mask), options.quantiles, share)[0];
  });
  branches.run(job.part(1, scans), [&](const Job& share) {
    if (!options.axis) return;
    const auto rank = static_cast<std::int64_t>(values.rank());
    const auto axis = static_cast<std::size_t>((*options.axis + rank) % rank);
    found.channels = profilesOf(ChannelViews::of(values, axis, mask), options.quantiles, share);
  });
  branches.finish();
}

}  // namespace

std::vector<LeafProfile> queryProfiles(const Dataset& dataset, const ProfileRequest& request, const Job& job) {
  const ProfileOptions& options = request.options;
  checkProfileOptions(options);
  const Selection selection =
      options.axis ? request.selection : inStoredOrder(dataset, request.selection).value_or(request.selection);
  const Node top = resolve(dataset, selection);
  const auto masks = options.mask.empty() ? std::nullopt : std::optional(resolveMask(dataset, selection, options.mask));

  std::vector<LeafProfile> found;
  std::vector<Leaf> leaves;
  std::size_t place = 0;
  forEachListedNode(top, {}, [&](const Key& key, const Node& node) {
    if (const Tensor* values = node.values()) {
      leaves.push_back({key, partOf(*values, selection.part)});
      std::string& skipped = found.emplace_back(LeafProfile{place}).skipped = obstacleToAxis(node, options);
      const Node* mask = masks ? masks->find(key) : nullptr;
      if (masks && mask == nullptr) skipped = "the mask does not fit";
      if (mask != nullptr && mask->as<Damaged>() != nullptr) skipped = mask->as<Damaged>()->error;
      if (key.empty() && !skipped.empty()) throw Error(ErrorKind::Argument, skipped, {}, formatKey(selection.key));
    }
    if (node.as<TensorDict>() == nullptr) ++place;
  });
  scanLeaves(leaves, job, [&](std::size_t i, const Job& part) {
    if (!found[i].skipped.empty()) return;
    try {
      const auto mask = masks ? std::optional(*masks->at(leaves[i].key).values()) : std::nullopt;
      profileLeaf(leaves[i].values, mask, request, found[i], part);
    } catch (const Error& error) {
      found[i] = {.place = found[i].place, .error = error.what()};
    }
  });
  return found;
}

}  // namespace tdscope
