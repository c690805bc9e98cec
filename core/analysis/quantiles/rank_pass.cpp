#include "core/analysis/quantiles/rank_pass.h"

#include <array>
#include <cmath>
#include <mutex>
#include <numeric>

#include "core/analysis/kernels/sieve_kernel.h"
#include "core/tensor/convert.h"

namespace tdscope {

namespace {

constexpr std::int64_t kLongRun = 256;

bool isSievedByRuns(const ChannelLayout& layout) { return layout.channels == 1 || layout.run >= kLongRun; }

/// A whole number of the channels' turns, and of vectors.
std::int64_t sieveWidthOf(const ChannelLayout& layout) {
  return isSievedByRuns(layout) ? kSieveLanes : std::lcm(layout.period(), kSieveLanes);
}

/// The nearest Real inside the window, at each end.
template <typename Real>
std::pair<Real, Real> boundsOf(const RankWindow& window) {
  const double low = valueOfOrderKey(window.low);
  const double high = valueOfOrderKey(window.low + window.span);
  constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
  const std::pair<Real, Real> near(low, high);
  return {near.first < low ? std::nextafter(near.first, kInfinity) : near.first,
          near.second > high ? std::nextafter(near.second, -kInfinity) : near.second};
}

void keep(RankTally& tally, const RankPass& pass, std::size_t place, OrderKey key, std::int64_t times) {
  const RankPass::Open& open = pass.windows[place];
  if (open.shift >= 0) {
    RankTally::Bin& bin = tally.bins[open.firstBin + ((key - open.window.low) >> open.shift)];
    bin = {bin.count + times, std::min(bin.lowest, key), std::max(bin.highest, key)};
    return;
  }
  std::vector<OrderKey>& collected = tally.windows[place].collected;
  if (times == 1 && std::ssize(collected) < open.mostCollected) return collected.push_back(key);
  collected.insert(collected.end(),
                   static_cast<std::size_t>(std::min(times, open.mostCollected - std::ssize(collected))), key);
}

/// Compares blocks with a pass's windows, as values of a type that holds them exactly. For one thread.
template <typename Real>
class BlockSieve {
 public:
  BlockSieve(const RankPass& pass, const ChannelLayout& layout)
      : m_pass(pass), m_layout(layout), m_width(sieveWidthOf(layout)), m_padded(static_cast<std::size_t>(m_width)) {
    if (!isSievedByRuns(m_layout))
      setColumns([&](std::int64_t column) { return column / layout.run % layout.channels; });
  }

  void add(RankTally& tally, const Block& block) {
    const Real* values = realsOf(block);
    const auto [begin, end] = block.positions;
    if (!isSievedByRuns(m_layout)) return addRows(tally, values, begin % m_width, block.count());
    for (std::int64_t at = begin; at < end;) {
      const std::int64_t length =
          m_layout.channels == 1 ? end - at : std::min(end - at, m_layout.run - at % m_layout.run);
      setColumns([channel = at / m_layout.run % m_layout.channels](std::int64_t) { return channel; });
      addRows(tally, values + (at - begin), 0, length);
      at += length;
    }
  }

 private:
  static constexpr Real kNothing = std::numeric_limits<Real>::quiet_NaN();  // which no comparison holds for
  static constexpr DType kType = std::is_same_v<Real, float> ? DType::Float32 : DType::Float64;
  static constexpr std::size_t kNoWindow = SIZE_MAX;

  /// The first window of each column's channel, or the second, and so on.
  struct Layer {
    std::vector<std::size_t> places;
    SieveColumns<Real> columns;
  };

  template <typename ChannelOf>
  void setColumns(const ChannelOf& channelOf) {
    const auto width = static_cast<std::size_t>(m_width);
    m_layerCount = 0;
    for (std::size_t column = 0; column < width; ++column) {
      const auto channel = static_cast<std::size_t>(channelOf(static_cast<std::int64_t>(column)));
      for (std::size_t place = m_pass.firstOfChannel[channel], depth = 0; place < m_pass.firstOfChannel[channel + 1];
           ++place, ++depth) {
        if (depth == m_layers.size()) m_layers.emplace_back();
        Layer& layer = m_layers[depth];
        if (depth == m_layerCount) {
          layer.places.assign(width, kNoWindow);
          layer.columns.reset(width);
          ++m_layerCount;
        }
        layer.places[column] = place;
        const RankPass::Open& open = m_pass.windows[place];
        std::tie(layer.columns.low[column], layer.columns.high[column]) = boundsOf<Real>(open.window);
        layer.columns.listed[column] = open.window.span > 0 ? layer.columns.high[column] : kNothing;
      }
    }
  }

  const Real* realsOf(const Block& block) {
    if (m_layout.dtype == kType && block.data.size() == 1) return reinterpret_cast<const Real*>(block.data[0]);
    m_reals.resize(static_cast<std::size_t>(block.count()));
    if constexpr (kType == DType::Float64) {
      toReals(m_layout.dtype, block.data[0], m_reals.data(), block.count());
    } else {
      convertValues(m_layout.dtype, block.data[0], kType, reinterpret_cast<std::byte*>(m_reals.data()), block.count());
    }
    for (std::size_t i = 0; block.data.size() > 1 && i < m_reals.size(); ++i)
      m_reals[i] = block.data[1][i] == std::byte{0} ? kNothing : m_reals[i];
    return m_reals.data();
  }

  /// The first value is in `column`.
  void addRows(RankTally& tally, const Real* values, std::int64_t column, std::int64_t count) {
    const std::int64_t rowsInCache = std::max<std::int64_t>(16 * kKiB / (m_width * std::int64_t{sizeof(Real)}), 4);
    while (count > 0) {
      const std::int64_t rows = column == 0 ? std::min(count / m_width, rowsInCache) : 0;
      const std::int64_t taken = rows > 0 ? rows * m_width : std::min(count, m_width - column);
      if (rows == 0) {
        std::ranges::fill(m_padded, kNothing);
        std::copy_n(values, taken, m_padded.begin() + std::exchange(column, 0));
      }
      sieveRows(tally, rows > 0 ? values : m_padded.data(), std::max<std::int64_t>(rows, 1));
      values += taken;
      count -= taken;
    }
    for (Layer& layer : std::span(m_layers).first(m_layerCount)) {
      for (std::size_t i = 0; i < layer.places.size(); ++i) {
        const auto below = std::exchange(layer.columns.below[i], 0);
        const auto notAbove = std::exchange(layer.columns.notAbove[i], 0);
        if (layer.places[i] == kNoWindow) continue;
        tally.windows[layer.places[i]].below += below;
        tally.windows[layer.places[i]].inside += notAbove - below;
      }
    }
  }

  void sieveRows(RankTally& tally, const Real* values, std::int64_t rows) {
    for (Layer& layer : std::span(m_layers).first(m_layerCount)) {
      for (const SieveHit hit : sieve(values, rows, layer.columns, m_hits)) {
        const std::size_t firstColumn = hit.first % layer.places.size();
        for (unsigned lanes = hit.lanes; lanes != 0; lanes &= lanes - 1) {
          const auto lane = static_cast<std::size_t>(std::countr_zero(lanes));
          const std::size_t place = layer.places[firstColumn + lane];
          const OrderKey key = orderKeyOf(values[hit.first + lane]);
          // A mapped value may have changed since it was compared.
          if (const RankWindow& window = m_pass.windows[place].window; key - window.low <= window.span)
            keep(tally, m_pass, place, key, 1);
        }
      }
    }
  }

  const RankPass& m_pass;
  const ChannelLayout& m_layout;
  std::int64_t m_width;
  std::vector<Layer> m_layers;
  std::size_t m_layerCount = 0;
  std::vector<Real> m_reals;
  std::vector<Real> m_padded;
  std::vector<SieveHit> m_hits;
};

class RankCounter {
 public:
  RankCounter(const RankPass& pass, const ChannelViews& channels)
      : m_pass(pass), m_channels(channels), m_reader(channels.views) {}

  [[nodiscard]] const ScanCut& cut() const { return m_reader.cut(); }

  /// Each thread that is at work has a tally, and they are added up at the end.
  [[nodiscard]] RankTally count(const ScanCut& cut, Range parts, const Job& job) const {
    const DType dtype = m_channels.layout.dtype;
    const bool fitsFloat = dtype == DType::Float32 || (itemBytes(dtype) <= 2 && dtype != DType::Float8E8M0Fnu);
    return fitsFloat ? countAs<float>(cut, parts, job) : countAs<double>(cut, parts, job);
  }

 private:
  template <typename Real>
  [[nodiscard]] RankTally countAs(const ScanCut& cut, Range parts, const Job& job) const {
    struct Worker {
      RankTally tally;
      std::optional<BlockSieve<Real>> sieve;
    };
    const auto fresh = [&] {
      auto worker = std::make_unique<Worker>();
      worker->tally.bins.resize(m_pass.binCount);
      worker->tally.windows.resize(m_pass.windows.size());
      if (m_pass.sieves) worker->sieve.emplace(m_pass, m_channels.layout);
      return worker;
    };
    std::mutex mutex;
    std::vector<std::unique_ptr<Worker>> idle;
    idle.push_back(fresh());
    m_reader.forEachInCut(cut, parts, job, [&](std::size_t, const Block& block) {
      std::unique_lock lock(mutex);
      if (idle.empty()) idle.push_back(fresh());
      std::unique_ptr<Worker> worker = std::move(idle.back());
      idle.pop_back();
      lock.unlock();
      if (block.isHole()) {
        addHole(worker->tally, block.positions);
      } else if (worker->sieve) {
        worker->sieve->add(worker->tally, block);
      } else {
        addValues(worker->tally, block);
      }
      lock.lock();
      idle.push_back(std::move(worker));
    });
    for (; idle.size() > 1; idle.pop_back()) idle.front()->tally.merge(std::move(idle.back()->tally));
    return std::move(idle.front()->tally);
  }

  /// Takes every `stride`th key. The windows rise, and are searched with no branch.
  void add(RankTally& tally, std::size_t channel, std::span<const OrderKey> keys, std::size_t stride) const {
    const std::size_t first = m_pass.firstOfChannel[channel];
    const std::size_t count = m_pass.firstOfChannel[channel + 1] - first;
    const RankPass::Open* windows = m_pass.windows.data();
    for (std::size_t i = 0; count > 0 && i < keys.size(); i += stride) {
      const OrderKey key = keys[i];
      std::size_t place = first;
      for (std::size_t left = count; left > 1; left -= left / 2)
        place += (left / 2) * (windows[place + left / 2].window.low <= key ? 1 : 0);
      if (key - windows[place].window.low <= windows[place].window.span) keep(tally, m_pass, place, key, 1);
    }
  }

  void addHole(RankTally& tally, Range positions) const {
    const ChannelLayout& layout = m_channels.layout;
    for (std::int64_t channel = 0; m_channels.views.size() == 1 && channel < layout.channels; ++channel) {
      const std::int64_t count =
          layout.valuesBefore(channel, positions.end) - layout.valuesBefore(channel, positions.begin);
      const OrderKey key = orderKeyOf(holeValue(layout.dtype));
      const auto own = static_cast<std::size_t>(channel);
      for (std::size_t place = m_pass.firstOfChannel[own]; count > 0 && place < m_pass.firstOfChannel[own + 1];
           ++place) {
        const RankWindow& window = m_pass.windows[place].window;
        if (key < window.low) tally.windows[place].below += count;
        if (key - window.low > window.span) continue;
        tally.windows[place].inside += count;
        keep(tally, m_pass, place, key, count);
      }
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
          add(tally, channel, rest, static_cast<std::size_t>(channels));
        } else {
          add(tally, channel, rest.first(std::min(rest.size(), static_cast<std::size_t>(length))), 1);
        }
        if (std::cmp_equal(++channel, channels)) channel = 0;
      }
    }
  }

  const RankPass& m_pass;
  const ChannelViews& m_channels;
  BlockReader m_reader;
};

}  // namespace

void RankTally::merge(RankTally later) {
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const Bin& other = later.bins[i];
    bins[i] = {bins[i].count + other.count, std::min(bins[i].lowest, other.lowest),
               std::max(bins[i].highest, other.highest)};
  }
  for (std::size_t i = 0; i < windows.size(); ++i) {
    const OfWindow other = std::move(later.windows[i]);
    windows[i].below += other.below;
    windows[i].inside += other.inside;
    windows[i].collected.insert(windows[i].collected.end(), other.collected.begin(), other.collected.end());
  }
}

bool RankPass::canSieve(const ChannelLayout& layout) {
  constexpr std::int64_t kMostColumns = 8192;
  return sieveWidthOf(layout) <= kMostColumns;
}

ScanPlan<RankTally> RankPass::plan(const ChannelViews& channels) const {
  const auto counter = std::make_shared<const RankCounter>(*this, channels);
  return planInRuns<RankTally>(counter->cut(), std::bind_front(&RankCounter::count, counter));
}

}  // namespace tdscope
