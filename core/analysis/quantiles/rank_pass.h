#pragma once
#include <vector>

#include "core/analysis/channels.h"
#include "core/analysis/order_key.h"

namespace tdscope {

struct RankWindow {
  OrderKey low = 0;
  OrderKey span = 0;  ///< The highest key in it, less `low`.
  std::int64_t below = 0;
  std::int64_t count = 0;
};

/// Counts add up in any order.
struct RankTally {
  struct Bin {
    std::int64_t count = 0;
    OrderKey lowest = ~OrderKey{0};
    OrderKey highest = 0;
  };
  struct OfWindow {
    std::int64_t below = 0;  ///< With negative infinities. These two are counted only by a pass that sieves.
    std::int64_t inside = 0;
    std::vector<OrderKey> collected;
  };

  std::vector<Bin> bins;
  std::vector<OfWindow> windows;

  void merge(RankTally later);
  [[nodiscard]] RankTally finish() && { return std::move(*this); }
};

/// One pass, as the aggregate of a Scan.
struct RankPass {
  using Result = RankTally;
  struct Open {
    RankWindow window;
    int shift = -1;  ///< A bin is 2^shift keys wide. Negative if the keys are collected.
    std::size_t firstBin = 0;
    std::int64_t mostCollected = 0;  ///< Any more are left out.
  };

  std::vector<Open> windows;
  std::vector<std::size_t> firstOfChannel;  ///< And the end of the last.
  std::size_t binCount = 0;
  bool sieves = false;  ///< Vectors are compared with each window, which is far quicker where few values lie in any.

  /// A sieve's time grows with the windows of a channel.
  static constexpr std::size_t kMostSievedWindows = 24;
  [[nodiscard]] static bool canSieve(const ChannelLayout& layout);
  [[nodiscard]] ScanPlan<RankTally> plan(const ChannelViews& channels) const;
};

}  // namespace tdscope
