#pragma once
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/channels.h"
#include "core/analysis/order_key.h"

namespace tdscope {

// Each wanted rank has a window of values that is known to hold it. A pass counts the values of a full window into
// bins, one of which is the next window, and collects those of a window that has few. Counts add up in any order.

/// How many values or counts a pass may hold for each thread.
inline constexpr std::int64_t kQuantileRoom = 1 << 22;

struct RankWindow {
  OrderKey low = 0;
  OrderKey span = 0;  ///< The highest key in it, less `low`.
  std::int64_t below = 0;
  std::int64_t count = 0;
};

struct RankTally {
  struct Bin {
    std::int64_t count = 0;
    OrderKey lowest = ~OrderKey{0};
    OrderKey highest = 0;
  };

  std::vector<Bin> bins;
  std::vector<std::vector<OrderKey>> collected;  ///< For each window.

  void merge(const RankTally& later);
  [[nodiscard]] RankTally finish() && { return std::move(*this); }
};

/// One pass, as the aggregate of a Scan.
struct RankPass {
  using Result = RankTally;

  struct Open {
    RankWindow window;
    int shift = -1;  ///< A bin is 2^shift keys wide. Negative if the keys are collected.
    std::size_t firstBin = 0;
  };

  std::vector<Open> windows;
  std::vector<std::size_t> firstOfChannel;  ///< And the end of the last.
  std::size_t binCount = 0;

  [[nodiscard]] ScanPlan<RankTally> plan(const ChannelViews& channels) const;
};

/// Finds NumPy's default quantiles of each channel's finite values. It is exact at any size in bounded memory, and
/// takes one pass for few values and usually three for many.
class QuantileSearch {
 public:
  /// `statistics` are the channels' own.
  QuantileSearch(std::span<const Statistics> statistics, std::span<const double> fractions,
                 std::int64_t room = kQuantileRoom);

  /// Empty once all are found.
  [[nodiscard]] std::optional<RankPass> nextPass();
  /// What that pass found. Throws Error if the values have changed since the statistics.
  void take(RankTally tally);
  /// For each channel; nothing for one that has no finite value.
  [[nodiscard]] std::vector<std::vector<double>> quantiles() const;

 private:
  struct Rank {
    std::int64_t rank = 0;
    RankWindow window;  // of one key, once it is found
  };
  struct Channel {
    std::int64_t finite = 0;
    std::vector<Rank> ranks;  // rising
  };

  void pick(std::size_t place, std::vector<OrderKey>& keys);
  void narrow(std::size_t place, const std::vector<RankTally::Bin>& bins);

  std::vector<double> m_fractions;
  std::int64_t m_room;
  std::vector<Channel> m_channels;
  RankPass m_pass;
  std::vector<std::vector<Rank*>> m_ranksOfWindow;
};

}  // namespace tdscope
