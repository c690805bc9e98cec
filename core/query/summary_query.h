#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/analysis/histogram.h"
#include "core/dict/dataset.h"
#include "core/query/viewed.h"

namespace tdscope {

// These block, and throw Error and Cancelled. What a scan finds is cached.

[[nodiscard]] Statistics queryStatistics(const Dataset& dataset, const Selection& selection, const Job& job);

[[nodiscard]] std::shared_ptr<const Distribution> cachedDistribution(const Viewed& viewed, const Job& job);

inline constexpr std::int64_t kMostChannels = 4096;
/// For each of the first kMostChannels positions along one dimension of the selection. Where that takes a long scan,
/// `draft` is first given the statistics of a few rows.
[[nodiscard]] std::vector<Statistics> queryChannels(const Dataset& dataset, const Selection& selection,
                                                    std::size_t axis, const Job& job,
                                                    const std::function<void(std::vector<Statistics>)>& draft = {});

/// One row of a dict's overview.
struct LeafSummary {
  Key key;  ///< Relative to the dict.
  NodeKind kind = NodeKind::Tensor;
  Shape shape;
  std::optional<DType> dtype;
  std::int64_t byteSize = 0;
  std::optional<Distribution> distribution;  ///< With a few dozen bins. Empty until the leaf is scanned.
  std::string remark;                        ///< A value, or what is wrong.
};

/// Every entry under the selected dict but the dicts themselves. Reads no value.
[[nodiscard]] std::vector<LeafSummary> listLeaves(const Dataset& dataset, const Selection& selection);
/// Scans those entries, and reports each with its place in that list as it is done, from any thread.
void scanOverview(const Dataset& dataset, const Selection& selection, const Job& job,
                  const std::function<void(std::size_t, LeafSummary)>& report);

}  // namespace tdscope
