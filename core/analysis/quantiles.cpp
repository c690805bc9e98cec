#include "core/analysis/quantiles.h"

#include <array>
#include <cmath>
#include <mutex>

#include "core/base/error.h"
#include "core/tensor/convert.h"

namespace tdscope {

namespace {

[[noreturn]] void refuseChange() {
  throw Error(ErrorKind::Io, "the values changed while their quantiles were being found");
}

class RankCounter {
 public:
  RankCounter(const RankPass& pass, const ChannelViews& channels)
      : m_pass(pass), m_channels(channels), m_reader(channels.views) {}

  [[nodiscard]] const ScanCut& cut() const { return m_reader.cut(); }

  /// Each thread that is at work has a tally, and they are added up at the end.
  [[nodiscard]] RankTally count(const ScanCut& cut, Range parts, const Job& job) const {
    const auto fresh = [&] {
      return RankTally{std::vector<RankTally::Bin>(m_pass.binCount),
                       decltype(RankTally::collected)(m_pass.windows.size())};
    };
    std::mutex mutex;
    std::vector<RankTally> idle;
    idle.push_back(fresh());
    m_reader.forEachInCut(cut, parts, job, [&](std::size_t, const Block& block) {
      std::unique_lock lock(mutex);
      if (idle.empty()) idle.push_back(fresh());
      RankTally tally = std::move(idle.back());
      idle.pop_back();
      lock.unlock();
      if (block.isHole()) {
        addHole(tally, block.positions);
      } else {
        addValues(tally, block);
      }
      lock.lock();
      idle.push_back(std::move(tally));
    });
    for (; idle.size() > 1; idle.pop_back()) idle.front().merge(idle.back());
    return std::move(idle.front());
  }

 private:
  static void addToBin(RankTally::Bin& bin, OrderKey key, std::int64_t times) {
    bin.count += times;
    if (key < bin.lowest) bin.lowest = key;
    if (key > bin.highest) bin.highest = key;
  }

  /// Takes every `stride`th key, so many times each. The window stays in registers, which makes this loop quick.
  void add(RankTally& tally, std::size_t channel, std::span<const OrderKey> keys, std::size_t stride,
           std::int64_t times) const {
    for (std::size_t place = m_pass.firstOfChannel[channel]; place < m_pass.firstOfChannel[channel + 1]; ++place) {
      const auto [low, span, below, most] = m_pass.windows[place].window;
      const int shift = m_pass.windows[place].shift;
      RankTally::Bin* bins = tally.bins.data() + m_pass.windows[place].firstBin;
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

  void addHole(RankTally& tally, Range positions) const {
    const ChannelLayout& layout = m_channels.layout;
    for (std::int64_t channel = 0; m_channels.views.size() == 1 && channel < layout.channels; ++channel) {
      const std::int64_t count =
          layout.valuesBefore(channel, positions.end) - layout.valuesBefore(channel, positions.begin);
      if (count > 0)
        add(tally, static_cast<std::size_t>(channel), std::array{orderKeyOf(holeValue(layout.dtype))}, 1, count);
    }
  }

  void addValues(RankTally& tally, const Block& block) const {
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

  const RankPass& m_pass;
  const ChannelViews& m_channels;
  BlockReader m_reader;
};

/// The ranks on either side of a quantile, and how far between them it lies.
std::tuple<std::int64_t, std::int64_t, double> ranksAround(double fraction, std::int64_t count) {
  const double place = fraction * static_cast<double>(count - 1);
  const std::int64_t below = std::min(static_cast<std::int64_t>(place), count - 1);
  return {below, std::min(below + 1, count - 1), place - std::floor(place)};
}

/// From the nearer end, which rounds as NumPy does.
double quantileBetween(double low, double high, double share) {
  if (!std::isfinite(high - low)) return std::lerp(low, high, share);
  return share < 0.5 ? low + (high - low) * share : high - (high - low) * (1 - share);
}

}  // namespace

void RankTally::merge(const RankTally& later) {
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const Bin& other = later.bins[i];
    bins[i] = {bins[i].count + other.count, std::min(bins[i].lowest, other.lowest),
               std::max(bins[i].highest, other.highest)};
  }
  for (std::size_t i = 0; i < collected.size(); ++i)
    std::ranges::copy(later.collected[i], std::back_inserter(collected[i]));
}

ScanPlan<RankTally> RankPass::plan(const ChannelViews& channels) const {
  const auto counter = std::make_shared<const RankCounter>(*this, channels);
  return planInRuns<RankTally>(counter->cut(), std::bind_front(&RankCounter::count, counter));
}

QuantileSearch::QuantileSearch(std::span<const Statistics> statistics, std::span<const double> fractions,
                               std::int64_t room)
    : m_fractions(fractions.begin(), fractions.end()), m_room(room) {
  for (const Statistics& stats : statistics) {
    auto& [finite, ranks] = m_channels.emplace_back(Channel{stats.count - stats.nan - stats.inf});
    if (!stats.finite) continue;
    const OrderKey low = orderKeyOf(toDouble(stats.finite->min));
    const RankWindow all{low, orderKeyOf(toDouble(stats.finite->max)) - low, 0, finite};
    for (const double fraction : fractions) {
      const auto [below, above, share] = ranksAround(fraction, finite);
      ranks.insert(ranks.end(), {{below, all}, {above, all}});
    }
    std::ranges::sort(ranks, {}, &Rank::rank);
  }
}

std::optional<RankPass> QuantileSearch::nextPass() {
  m_pass = {};
  m_ranksOfWindow.clear();
  auto& [windows, firstOfChannel, binCount] = m_pass;
  for (Channel& channel : m_channels) {
    firstOfChannel.push_back(windows.size());
    for (Rank& each : channel.ranks) {
      if (each.window.span == 0) continue;
      if (windows.size() == firstOfChannel.back() || windows.back().window.low != each.window.low) {
        windows.push_back({each.window});
        m_ranksOfWindow.emplace_back();
      }
      m_ranksOfWindow.back().push_back(&each);
    }
  }
  if (windows.empty()) return std::nullopt;
  firstOfChannel.push_back(windows.size());
  const std::int64_t share = std::max<std::int64_t>(m_room / std::ssize(windows), 16);
  const int binBits = std::clamp(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(share))) - 3, 2, 13);
  for (RankPass::Open& open : windows) {
    if (open.window.count <= share) continue;
    open.shift = std::max(static_cast<int>(std::bit_width(open.window.span)) - binBits, 0);
    open.firstBin = binCount;
    binCount += (open.window.span >> open.shift) + 1;
  }
  return m_pass;
}

void QuantileSearch::take(RankTally tally) {
  for (std::size_t place = 0; place < m_pass.windows.size(); ++place) {
    if (m_pass.windows[place].shift < 0) {
      pick(place, tally.collected[place]);
    } else {
      narrow(place, tally.bins);
    }
  }
}

void QuantileSearch::pick(std::size_t place, std::vector<OrderKey>& keys) {
  const RankWindow& window = m_pass.windows[place].window;
  if (std::ssize(keys) != window.count) refuseChange();
  auto unsorted = keys.begin();
  for (Rank* each : m_ranksOfWindow[place]) {
    const auto nth = keys.begin() + (each->rank - window.below);
    std::nth_element(std::exchange(unsorted, nth), nth, keys.end());
    each->window = {*nth};
  }
}

void QuantileSearch::narrow(std::size_t place, const std::vector<RankTally::Bin>& bins) {
  const RankPass::Open& open = m_pass.windows[place];
  const std::vector<Rank*>& ranks = m_ranksOfWindow[place];
  auto next = ranks.begin();
  std::int64_t below = open.window.below;
  for (std::size_t at = open.firstBin; at <= open.firstBin + (open.window.span >> open.shift); ++at) {
    const RankTally::Bin& bin = bins[at];
    for (; next != ranks.end() && (*next)->rank < below + bin.count; ++next)
      (*next)->window = {bin.lowest, bin.highest - bin.lowest, below, bin.count};
    below += bin.count;
  }
  if (below != open.window.below + open.window.count) refuseChange();
}

std::vector<std::vector<double>> QuantileSearch::quantiles() const {
  std::vector<std::vector<double>> all;
  for (const Channel& channel : m_channels) {
    const auto valueAt = [&](std::int64_t rank) {
      return valueOfOrderKey(std::ranges::lower_bound(channel.ranks, rank, {}, &Rank::rank)->window.low);
    };
    std::vector<double>& own = all.emplace_back();
    for (std::size_t i = 0; !channel.ranks.empty() && i < m_fractions.size(); ++i) {
      const auto [below, above, share] = ranksAround(m_fractions[i], channel.finite);
      own.push_back(quantileBetween(valueAt(below), valueAt(above), share));
    }
  }
  return all;
}

}  // namespace tdscope
