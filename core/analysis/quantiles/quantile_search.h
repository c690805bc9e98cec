#pragma once
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/quantiles/rank_pass.h"
#include "core/analysis/quantiles/sampled_statistics.h"

namespace tdscope {

// Each wanted rank has a window of values that is known to hold it. A pass counts the values of a full window into
// bins, one of which is the next window, and collects those of a window that has few. The first pass looks only at
// *brackets*, in which a sample says that the ranks almost surely lie. It counts exactly, so a miss only costs time.

/// How many values or counts a pass may hold for each thread.
inline constexpr std::int64_t kQuantileRoom = 1 << 22;

/// Finds NumPy's default quantiles of each channel's finite values. It is exact at any size in bounded memory, and
/// takes one pass unless a bracket holds more values than there is room for.
class QuantileSearch {
 public:
  QuantileSearch(SampledStatistics first, std::span<const double> fractions, std::int64_t room = kQuantileRoom);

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
    std::vector<Rank> ranks;           // rising
    std::vector<RankWindow> brackets;  // rising, with a guess for a count; only before the first pass
  };

  static void chooseBrackets(Channel& channel, std::vector<double> sample, bool hasInfinity);
  void openWindows(Channel& channel);
  void placeInBrackets(std::size_t number, const RankTally& tally);
  void pick(std::size_t place, std::vector<OrderKey>& keys);
  void narrow(std::size_t place, const std::vector<RankTally::Bin>& bins);

  std::vector<double> m_fractions;
  std::int64_t m_room;
  bool m_canSieve;
  std::vector<Channel> m_channels;
  bool m_isBracketing = false;
  RankPass m_pass;
  std::vector<std::vector<Rank*>> m_ranksOfWindow;
};

}  // namespace tdscope
