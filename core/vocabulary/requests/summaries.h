#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/vocabulary/node_kind.h"
#include "core/vocabulary/results/histogram.h"
#include "core/vocabulary/selection.h"

namespace tdscope {

struct StatisticsRequest {
  using Answer = Statistics;

  Selection selection;
};

struct DistributionRequest {
  using Answer = Distribution;

  Selection selection;
  std::size_t mostBins = 64;

  [[nodiscard]] bool isValid() const { return mostBins >= 1 && mostBins <= kMaxHistogramBins; }
};

inline constexpr std::int64_t kMostChannels = 4096;

/// The statistics of each of the first kMostChannels positions along one dimension. A draft has those of a few rows.
struct ChannelsRequest {
  using Answer = std::vector<Statistics>;
  using Draft = Answer;

  Selection selection;
  std::size_t axis = 0;

  [[nodiscard]] bool isValid() const { return axis < kMaxRank; }
};

/// One row of a dict's overview.
struct LeafSummary {
  Key key;  ///< Relative to the dict.
  NodeKind kind = NodeKind::Tensor;
  Shape shape;
  std::optional<DType> dtype;
  std::int64_t byteSize = 0;
  bool hasStorage = false;
  std::optional<Distribution> distribution;  ///< With a few dozen bins. Empty until the leaf is scanned.
  std::string remark;                        ///< A value, or what is wrong.
};

struct LeafList {
  Selection selection;  ///< The values that were asked for, in the order that is cheapest to read.
  std::vector<LeafSummary> leaves;
};

/// Every entry under the selected dict but the dicts themselves. It reads no value.
struct LeafListRequest {
  using Answer = LeafList;

  Selection selection;
};

/// The same for what an action would take of the selection, which may be a lone leaf.
struct ScopeListRequest {
  using Answer = std::vector<LeafSummary>;

  Selection selection;
};

struct ScannedLeaf {
  std::size_t place = 0;  ///< Among the listed entries that are not dicts.
  Distribution distribution;
  std::string error;  ///< Set if it could not be read.
};

/// Scans each leaf under the selection. Each is reported once, in no fixed order: in a draft if the caller takes
/// drafts and the scan goes on, else in the answer.
struct LeafScanRequest {
  using Answer = std::vector<ScannedLeaf>;
  using Draft = Answer;

  Selection selection;
  bool withStackedViews = false;
  std::size_t mostBins = 0;  ///< 0 for the statistics alone, which is quicker.

  [[nodiscard]] bool isValid() const { return mostBins <= kMaxHistogramBins; }
};

}  // namespace tdscope
