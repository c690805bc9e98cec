#include "core/analysis/quantiles/quantile_search.h"

#include <cmath>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace tdscope {

namespace {

[[noreturn]] void refuseChange() {
  throw Error(ErrorKind::Io, "the values changed while their quantiles were being found");
}

OrderKey keyAfter(OrderKey key) { return orderKeyOf(std::nextafter(valueOfOrderKey(key), HUGE_VAL)); }
OrderKey keyBefore(OrderKey key) { return orderKeyOf(std::nextafter(valueOfOrderKey(key), -HUGE_VAL)); }

/// Puts at each of some rising places the item that sorting would. The first item is at the place `offset`.
template <typename Item>
void selectEach(std::span<Item> items, std::int64_t offset, std::span<const std::int64_t> places) {
  if (places.empty()) return;
  const std::int64_t middle = places[places.size() / 2];
  const auto nth = items.begin() + (middle - offset);
  std::nth_element(items.begin(), nth, items.end());
  const auto same = std::ranges::equal_range(places, middle);
  selectEach(std::span(items.begin(), nth), offset, {places.begin(), same.begin()});
  selectEach(std::span(nth + 1, items.end()), middle + 1, {same.end(), places.end()});
}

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

QuantileSearch::QuantileSearch(SampledStatistics first, std::span<const double> fractions, std::int64_t room)
    : m_fractions(fractions.begin(), fractions.end()), m_room(room), m_canSieve(!first.samples.empty()) {
  for (const Statistics& stats : first.channels) {
    Channel& channel = m_channels.emplace_back(Channel{stats.count - stats.nan - stats.inf});
    if (!stats.finite) continue;
    const OrderKey low = orderKeyOf(toDouble(stats.finite->min));
    const RankWindow all{low, orderKeyOf(toDouble(stats.finite->max)) - low, 0, channel.finite};
    for (const double fraction : fractions) {
      const auto [below, above, share] = ranksAround(fraction, channel.finite);
      channel.ranks.insert(channel.ranks.end(), {{below, all}, {above, all}});
    }
    std::ranges::sort(channel.ranks, {}, &Rank::rank);
    if (all.span == 0) continue;
    for (Rank& each : channel.ranks) {
      if (each.rank == 0 || each.rank == channel.finite - 1) each.window = {each.rank == 0 ? low : low + all.span};
    }
  }
  if (!m_canSieve) return;
  parallelFor(m_channels.size(), [&](std::size_t i) {
    chooseBrackets(m_channels[i], std::move(first.samples[i]), first.channels[i].inf > 0);
  });
  m_isBracketing = std::ranges::all_of(
      m_channels, [](const Channel& channel) { return channel.brackets.size() <= RankPass::kMostSievedWindows; });
}

void QuantileSearch::chooseBrackets(Channel& channel, std::vector<double> sample, bool hasInfinity) {
  Ranges places;  // in the sorted sample
  RankWindow all;
  const auto size = static_cast<double>(sample.size());
  for (const auto& [rank, window] : channel.ranks) {
    if (window.span == 0) continue;
    all = window;
    const double fraction = static_cast<double>(rank) / static_cast<double>(channel.finite);
    const double margin = 3.5 * std::sqrt(size * fraction * (1 - fraction)) + 3;  // missed once in 2,000 times
    appendRange(places, {static_cast<std::int64_t>(std::floor(fraction * size - margin)),
                         static_cast<std::int64_t>(fraction * size + margin) + 1});
  }
  // With too many, only their number matters.
  if (places.empty() || places.size() > RankPass::kMostSievedWindows) return channel.brackets.resize(places.size());
  std::vector<std::int64_t> ends;
  for (const Range& each : places) ends.insert(ends.end(), {each.begin, each.end});
  std::erase_if(ends, [&](std::int64_t place) { return place < 0 || place >= std::ssize(sample); });
  std::ranges::sort(ends);
  selectEach(std::span(sample), 0, ends);

  const auto add = [&](OrderKey low, OrderKey high, std::int64_t sampled) {
    std::vector<RankWindow>& brackets = channel.brackets;
    if (!brackets.empty() && low <= brackets.back().low + brackets.back().span)
      low = keyAfter(brackets.back().low + brackets.back().span);
    if (low <= high)
      brackets.push_back({low, high - low, 0,
                          static_cast<std::int64_t>(std::min(static_cast<double>(sampled) / (size + 1), 1.0) *
                                                    static_cast<double>(channel.finite))});
  };
  if (hasInfinity) add(all.low, all.low, 0);  // what lies below it is no finite value
  for (const Range& each : places) {
    const OrderKey low = each.begin < 0 ? all.low : orderKeyOf(sample[static_cast<std::size_t>(each.begin)]);
    const OrderKey high =
        each.end >= std::ssize(sample) ? all.low + all.span : orderKeyOf(sample[static_cast<std::size_t>(each.end)]);
    // A value that many share may reach far past the bracket, and so is only counted.
    const auto isCommon = [&](OrderKey key) {
      return std::ranges::count(sample, valueOfOrderKey(key)) > each.size() / 4 + 1;
    };
    const bool splitsHigh = high > low && isCommon(high);
    if (high == low || isCommon(low)) add(low, low, 0);
    add(low, splitsHigh ? keyBefore(high) : high, each.size());
    if (splitsHigh) add(high, high, 0);
  }
}

void QuantileSearch::openWindows(Channel& channel) {
  std::vector<RankPass::Open>& windows = m_pass.windows;
  for (Rank& each : channel.ranks) {
    if (each.window.span == 0) continue;
    if (windows.size() == m_pass.firstOfChannel.back() || windows.back().window.low != each.window.low) {
      windows.push_back({each.window});
      m_ranksOfWindow.emplace_back();
    }
    m_ranksOfWindow.back().push_back(&each);
  }
}

std::optional<RankPass> QuantileSearch::nextPass() {
  m_pass = {.sieves = m_canSieve};
  m_ranksOfWindow.clear();
  auto& [windows, firstOfChannel, binCount, sieves] = m_pass;
  for (Channel& channel : m_channels) {
    firstOfChannel.push_back(windows.size());
    if (m_isBracketing) {
      for (const RankWindow& bracket : channel.brackets) windows.push_back({bracket});
    } else {
      openWindows(channel);
    }
    sieves = sieves && windows.size() - firstOfChannel.back() <= RankPass::kMostSievedWindows;
  }
  if (windows.empty()) return std::nullopt;
  firstOfChannel.push_back(windows.size());
  m_ranksOfWindow.resize(windows.size());
  const std::int64_t share = std::max<std::int64_t>(m_room / std::ssize(windows), 16);
  const int binBits = std::clamp(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(share))) - 3, 2, 13);
  for (RankPass::Open& open : windows) {
    if (open.window.span == 0) continue;
    if (open.window.count <= share) {
      open.mostCollected = open.window.count * (m_isBracketing ? 2 : 1) + 1;  // one too many shows a change
      continue;
    }
    open.shift = std::max(static_cast<int>(std::bit_width(open.window.span)) - binBits, 0);
    open.firstBin = binCount;
    binCount += (open.window.span >> open.shift) + 1;
  }
  return m_pass;
}

void QuantileSearch::take(RankTally tally) {
  const bool wasBracketing = std::exchange(m_isBracketing, false);
  for (std::size_t number = 0; wasBracketing && number < m_channels.size(); ++number) placeInBrackets(number, tally);
  parallelFor(m_pass.windows.size(), [&](std::size_t place) {
    const RankPass::Open& open = m_pass.windows[place];
    std::vector<OrderKey>& keys = tally.windows[place].collected;
    if (m_ranksOfWindow[place].empty() || open.window.span == 0) return;
    if (open.shift >= 0) return narrow(place, tally.bins);
    if (!wasBracketing || std::ssize(keys) == open.window.count) pick(place, keys);
  });
}

/// Gives each rank the bracket that holds it or, where the sample has misled, the gap between two.
void QuantileSearch::placeInBrackets(std::size_t number, const RankTally& tally) {
  Channel& channel = m_channels[number];
  const std::size_t first = m_pass.firstOfChannel[number];
  const std::size_t end = m_pass.firstOfChannel[number + 1];
  for (Rank& each : channel.ranks) {
    if (each.window.span == 0) continue;
    const RankWindow all = each.window;
    const std::int64_t infinities = m_pass.windows[first].window.low == all.low ? tally.windows[first].below : 0;
    RankWindow gap = all;
    for (std::size_t place = first; place < end; ++place) {
      RankWindow& bracket = m_pass.windows[place].window;
      bracket.below = tally.windows[place].below - infinities;
      bracket.count = tally.windows[place].inside;
      const std::int64_t through = bracket.below + bracket.count;
      if (through > all.count) refuseChange();
      if (each.rank < bracket.below) {
        gap = {gap.low, keyBefore(bracket.low) - gap.low, gap.below, bracket.below - gap.below};
        break;
      }
      if (each.rank < through) {
        gap = bracket;
        m_ranksOfWindow[place].push_back(&each);
        break;
      }
      const OrderKey next = keyAfter(bracket.low + bracket.span);
      gap = {next, all.low + all.span - next, through, all.count - through};
    }
    if (gap.span > all.span) refuseChange();  // it is empty
    each.window = gap;
  }
}

void QuantileSearch::pick(std::size_t place, std::vector<OrderKey>& keys) {
  const RankWindow& window = m_pass.windows[place].window;
  if (std::ssize(keys) != window.count) refuseChange();
  std::vector<std::int64_t> places;
  for (const Rank* each : m_ranksOfWindow[place]) places.push_back(each->rank - window.below);
  selectEach(std::span(keys), 0, places);
  for (Rank* each : m_ranksOfWindow[place]) each->window = {keys[static_cast<std::size_t>(each->rank - window.below)]};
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
