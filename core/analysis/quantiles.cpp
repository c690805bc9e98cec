// Each wanted rank has a window of values that is known to hold it. A pass counts the values of a full window into
// bins, one of which is the next window, and collects those of a window that has few. Counts add up in any order.

#include "core/analysis/quantiles.h"

#include <array>
#include <bit>
#include <cmath>
#include <mutex>

#include "core/base/error.h"
#include "core/tensor/convert.h"

namespace tdscope {
namespace {

/// A number that is ordered as the doubles are, with NaN and the infinities outside all others.
using OrderKey = std::uint64_t;
constexpr OrderKey kOrderSign = OrderKey{1} << 63U;

OrderKey orderKeyOf(double value) {
  const auto bits = std::bit_cast<OrderKey>(value + 0.0);  // the two zeros are equal
  return bits ^ ((OrderKey{0} - (bits >> 63U)) | kOrderSign);
}
double valueOfOrderKey(OrderKey key) {
  return std::bit_cast<double>((key & kOrderSign) != 0 ? key ^ kOrderSign : ~key);
}

struct RankWindow {
  OrderKey low = 0;
  OrderKey span = 0;  // the highest key in it, less `low`
  std::int64_t below = 0;
  std::int64_t count = 0;
};

struct SoughtRank {
  std::int64_t rank = 0;
  RankWindow window;  // of one key, once it is found
};

struct RankBin {
  std::int64_t count = 0;
  OrderKey lowest = ~OrderKey{0};
  OrderKey highest = 0;
};

class RankPass {
 public:
  /// `sought` has each channel's ranks, rising.
  RankPass(const ChannelViews& channels, std::vector<std::vector<SoughtRank>>& sought, std::int64_t room)
      : m_channels(channels) {
    for (std::vector<SoughtRank>& ranks : sought) {
      m_firstOfChannel.push_back(m_open.size());
      for (SoughtRank& each : ranks) {
        if (each.window.span == 0) continue;
        if (m_open.size() == m_firstOfChannel.back() || m_open.back().window.low != each.window.low)
          m_open.push_back({each.window});
        m_open.back().ranks.push_back(&each);
      }
    }
    m_firstOfChannel.push_back(m_open.size());
    const std::int64_t share = std::max<std::int64_t>(room / std::max<std::int64_t>(std::ssize(m_open), 1), 16);
    const int binBits = std::clamp(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(share))) - 3, 2, 13);
    for (Open& open : m_open) {
      if (open.window.count <= share) continue;
      open.shift = std::max(static_cast<int>(std::bit_width(open.window.span)) - binBits, 0);
      open.firstBin = m_binCount;
      m_binCount += (open.window.span >> open.shift) + 1;
    }
  }

  [[nodiscard]] bool isNeeded() const { return !m_open.empty(); }

  void run(const Job& job) {
    const BlockReader reader(m_channels.views);
    m_total = sharedScan<Tally>(
        reader.cut(), job,
        [&](const ScanCut& cut, Range parts, const Job& own) { return count(reader, cut, parts, own); }, addTally);
    for (std::size_t place = 0; place < m_open.size(); ++place) m_open[place].shift < 0 ? pick(place) : narrow(place);
  }

 private:
  struct Open {
    RankWindow window;
    int shift = -1;  // a bin is 2^shift keys wide; negative if the keys are collected
    std::size_t firstBin = 0;
    std::vector<SoughtRank*> ranks;
  };
  /// One for each thread that is at work.
  struct Tally {
    std::vector<RankBin> bins;
    std::vector<std::vector<OrderKey>> collected;
  };

  static void addTally(Tally& total, const Tally& other) {
    for (std::size_t i = 0; i < total.bins.size(); ++i) {
      RankBin& bin = total.bins[i];
      const RankBin& own = other.bins[i];
      bin = {bin.count + own.count, std::min(bin.lowest, own.lowest), std::max(bin.highest, own.highest)};
    }
    for (std::size_t i = 0; i < total.collected.size(); ++i)
      std::ranges::copy(other.collected[i], std::back_inserter(total.collected[i]));
  }

  /// One tally of all these parts.
  [[nodiscard]] std::vector<Tally> count(const BlockReader& reader, const ScanCut& cut, Range parts,
                                         const Job& job) const {
    const auto fresh = [&] {
      return Tally{std::vector<RankBin>(m_binCount), decltype(Tally::collected)(m_open.size())};
    };
    std::mutex mutex;
    std::vector<Tally> idle;
    idle.push_back(fresh());
    reader.forEachInCut(cut, parts, job, [&](std::size_t, const Block& block) {
      std::unique_lock lock(mutex);
      if (idle.empty()) idle.push_back(fresh());
      Tally tally = std::move(idle.back());
      idle.pop_back();
      lock.unlock();
      block.isHole() ? addHole(tally, block.positions) : addValues(tally, block);
      lock.lock();
      idle.push_back(std::move(tally));
    });
    for (; idle.size() > 1; idle.pop_back()) addTally(idle.front(), idle.back());
    return idle;
  }

  static void addToBin(RankBin& bin, OrderKey key, std::int64_t times) {
    bin.count += times;
    if (key < bin.lowest) bin.lowest = key;
    if (key > bin.highest) bin.highest = key;
  }

  /// Takes every `stride`th key, so many times each. The window stays in registers, which makes this loop quick.
  void add(Tally& tally, std::size_t channel, std::span<const OrderKey> keys, std::size_t stride,
           std::int64_t times) const {
    for (std::size_t place = m_firstOfChannel[channel]; place < m_firstOfChannel[channel + 1]; ++place) {
      const auto [low, span, below, most] = m_open[place].window;
      const int shift = m_open[place].shift;
      RankBin* bins = tally.bins.data() + m_open[place].firstBin;
      std::vector<OrderKey>& collected = tally.collected[place];
      for (std::size_t i = 0; i < keys.size(); i += stride) {
        const OrderKey key = keys[i];
        if (key - low > span) continue;
        if (shift >= 0) {
          addToBin(bins[(key - low) >> shift], key, times);
        } else {
          if (std::ssize(collected) + times > most) refuseChange();
          collected.insert(collected.end(), static_cast<std::size_t>(times), key);
        }
      }
    }
  }

  void addHole(Tally& tally, Range positions) const {
    const ChannelLayout& layout = m_channels.layout;
    for (std::int64_t channel = 0; m_channels.views.size() == 1 && channel < layout.channels; ++channel) {
      const std::int64_t count =
          layout.valuesBefore(channel, positions.end) - layout.valuesBefore(channel, positions.begin);
      if (count > 0)
        add(tally, static_cast<std::size_t>(channel), std::array{orderKeyOf(holeValue(layout.dtype))}, 1, count);
    }
  }

  void addValues(Tally& tally, const Block& block) const {
    constexpr std::int64_t kAtOnce = 2048;
    const auto [dtype, channels, run] = m_channels.layout;
    std::array<double, kAtOnce> reals;   // NOLINT(cppcoreguidelines-pro-type-member-init): filled before use
    std::array<OrderKey, kAtOnce> room;  // NOLINT(cppcoreguidelines-pro-type-member-init): likewise
    for (std::int64_t first = 0; first < block.count(); first += kAtOnce) {
      const std::span keys(room.data(), static_cast<std::size_t>(std::min(kAtOnce, block.count() - first)));
      toReals(dtype, block.data[0] + first * itemBytes(dtype), reals.data(), std::ssize(keys));
      for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = orderKeyOf(reals[i]);
      if (block.data.size() > 1) {  // what is masked becomes a NaN, which no window holds
        const std::byte* truths = block.data[1] + first;
        for (std::size_t i = 0; i < keys.size(); ++i) keys[i] |= OrderKey{0} - (truths[i] == std::byte{0} ? 1U : 0U);
      }
      const std::int64_t start = block.positions.begin + first;
      auto channel = static_cast<std::size_t>(start / run % channels);
      for (std::int64_t at = 0, length = run - start % run; at < std::ssize(keys) && (run > 1 || at < channels);
           at += std::exchange(length, run)) {
        const std::span rest = keys.subspan(static_cast<std::size_t>(at));
        if (run == 1) {
          add(tally, channel, rest, static_cast<std::size_t>(channels), 1);
        } else {
          add(tally, channel, rest.first(std::min(rest.size(), static_cast<std::size_t>(length))), 1, 1);
        }
        if (std::cmp_equal(++channel, channels)) channel = 0;
      }
    }
  }

  [[noreturn]] static void refuseChange() {
    throw Error(ErrorKind::Io, "the values changed while their quantiles were being found");
  }

  void pick(std::size_t place) {
    const Open& open = m_open[place];
    std::vector<OrderKey>& keys = m_total.collected[place];
    if (std::ssize(keys) != open.window.count) refuseChange();
    auto unsorted = keys.begin();
    for (SoughtRank* each : open.ranks) {
      const auto nth = keys.begin() + (each->rank - open.window.below);
      std::nth_element(std::exchange(unsorted, nth), nth, keys.end());
      each->window = {*nth};
    }
  }

  void narrow(std::size_t place) {
    const Open& open = m_open[place];
    auto next = open.ranks.begin();
    std::int64_t below = open.window.below;
    for (std::size_t at = open.firstBin; at <= open.firstBin + (open.window.span >> open.shift); ++at) {
      const RankBin& bin = m_total.bins[at];
      for (; next != open.ranks.end() && (*next)->rank < below + bin.count; ++next)
        (*next)->window = {bin.lowest, bin.highest - bin.lowest, below, bin.count};
      below += bin.count;
    }
    if (below != open.window.below + open.window.count) refuseChange();
  }

  const ChannelViews& m_channels;
  std::vector<Open> m_open;
  std::vector<std::size_t> m_firstOfChannel;
  std::size_t m_binCount = 0;
  Tally m_total;
};

std::int64_t finiteCountOf(const Statistics& stats) { return stats.count - stats.nan - stats.inf; }

/// The ranks on either side of a quantile, and how far between them it lies.
std::tuple<std::int64_t, std::int64_t, double> ranksAround(double fraction, std::int64_t count) {
  const double place = fraction * static_cast<double>(count - 1);
  const std::int64_t below = std::min(static_cast<std::int64_t>(place), count - 1);
  return {below, std::min(below + 1, count - 1), place - std::floor(place)};
}

std::vector<SoughtRank> soughtRanksOf(const Statistics& stats, std::span<const double> fractions) {
  if (!stats.finite) return {};
  const OrderKey low = orderKeyOf(toDouble(stats.finite->min));
  const RankWindow all{low, orderKeyOf(toDouble(stats.finite->max)) - low, 0, finiteCountOf(stats)};
  std::vector<SoughtRank> ranks;
  for (const double fraction : fractions) {
    const auto [below, above, share] = ranksAround(fraction, all.count);
    ranks.insert(ranks.end(), {{below, all}, {above, all}});
  }
  std::ranges::sort(ranks, {}, &SoughtRank::rank);
  return ranks;
}

/// From the nearer end, which rounds as NumPy does.
double quantileBetween(double low, double high, double share) {
  if (!std::isfinite(high - low)) return std::lerp(low, high, share);
  return share < 0.5 ? low + (high - low) * share : high - (high - low) * (1 - share);
}

}  // namespace

std::vector<std::vector<double>> computeQuantiles(const ChannelViews& channels, std::span<const Statistics> statistics,
                                                  std::span<const double> fractions, const Job& job,
                                                  std::int64_t room) {
  std::vector<std::vector<SoughtRank>> sought;
  for (const Statistics& stats : statistics) sought.push_back(soughtRanksOf(stats, fractions));
  constexpr int kUsualPasses = 3;
  for (int number = 0;; ++number) {
    RankPass pass(channels, sought, room);
    if (!pass.isNeeded()) break;
    pass.run(job.part(number < kUsualPasses ? 1 : 0, kUsualPasses));
  }
  std::vector<std::vector<double>> quantiles(sought.size());
  for (std::size_t channel = 0; channel < sought.size(); ++channel) {
    const auto valueAt = [&](std::int64_t rank) {
      return valueOfOrderKey(std::ranges::lower_bound(sought[channel], rank, {}, &SoughtRank::rank)->window.low);
    };
    for (std::size_t i = 0; !sought[channel].empty() && i < fractions.size(); ++i) {
      const auto [below, above, share] = ranksAround(fractions[i], finiteCountOf(statistics[channel]));
      quantiles[channel].push_back(quantileBetween(valueAt(below), valueAt(above), share));
    }
  }
  return quantiles;
}

}  // namespace tdscope
