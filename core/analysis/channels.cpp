#include "core/analysis/channels.h"

#include <algorithm>
#include <cstring>

#include "core/analysis/column_sums.h"
#include "core/analysis/moments_kernel.h"
#include "core/tensor/blocks.h"
#include "core/tensor/convert.h"
#include "core/tensor/reshape.h"
#include "core/tensor/storage_order.h"

namespace tdscope {
namespace {

/// In C order the channels take turns, a run of values each.
struct Turns {
  DType dtype;
  std::int64_t channels = 1;
  std::int64_t run = 1;

  [[nodiscard]] std::int64_t period() const { return channels * run; }
  /// How many of a channel's values lie before a position.
  [[nodiscard]] std::int64_t before(std::int64_t channel, std::int64_t position) const {
    return position / period() * run + std::clamp<std::int64_t>(position % period() - channel * run, 0, run);
  }
  [[nodiscard]] std::int64_t positionOf(std::int64_t channel, std::int64_t own) const {
    return own / run * period() + channel * run + own % run;
  }
};

template <typename Item>
void gatherItems(const std::byte* from, std::int64_t stride, std::int64_t count, std::byte* out) {
  const auto* items = reinterpret_cast<const Item*>(from);
  for (std::int64_t i = 0; i < count; ++i) reinterpret_cast<Item*>(out)[i] = items[i * stride];
}

/// Copies the channel's values numbered `own` out of the block.
void gatherChannel(const Turns& turns, const Block& block, std::int64_t channel, Range own, std::byte* out) {
  const std::int64_t itemSize = itemBytes(turns.dtype);
  const std::byte* from = block.data[0] + (turns.positionOf(channel, own.begin) - block.positions.begin) * itemSize;
  if (turns.run == 1) {
    switch (itemSize) {
      case 1: return gatherItems<std::uint8_t>(from, turns.channels, own.size(), out);
      case 2: return gatherItems<std::uint16_t>(from, turns.channels, own.size(), out);
      case 4: return gatherItems<std::uint32_t>(from, turns.channels, own.size(), out);
      case 8: return gatherItems<std::uint64_t>(from, turns.channels, own.size(), out);
      default: break;
    }
  }
  for (std::int64_t at = own.begin, length = turns.run - at % turns.run; at < own.end; length = turns.run) {
    length = std::min(length, own.end - at);
    std::memcpy(out + (at - own.begin) * itemSize, from, static_cast<std::size_t>(length * itemSize));
    at += length;
    if (at < own.end) from += (length + turns.period() - turns.run) * itemSize;
  }
}

void addBlock(const Turns& turns, const Block& block, std::vector<Moments>& totals) {
  thread_local std::vector<std::byte> gathered(kBlockBytes);
  // Where runs are long, a block reaches only a few of the channels.
  const Range runs{block.positions.begin / turns.run, ceilDiv(block.positions.end, turns.run)};
  for (std::int64_t turn = runs.begin; turn < std::min(runs.end, runs.begin + turns.channels); ++turn) {
    const std::int64_t channel = turn % turns.channels;
    const Range own{turns.before(channel, block.positions.begin), turns.before(channel, block.positions.end)};
    if (own.empty()) continue;
    if (!block.isHole()) gatherChannel(turns, block, channel, own, gathered.data());
    totals[static_cast<std::size_t>(channel)].merge(block.isHole()
                                                        ? Moments::ofConstant(holeValue(turns.dtype), own.size())
                                                        : momentsOf(turns.dtype, gathered.data(), own.size()));
  }
}

}  // namespace

std::vector<Statistics> computeChannelStatistics(const Tensor& tensor, std::size_t axis, const Job& job) {
  if (const std::vector<std::size_t> order = storageOrder(tensor); !std::ranges::is_sorted(order)) {
    const auto place = static_cast<std::size_t>(std::ranges::find(order, axis) - order.begin());
    return computeChannelStatistics(permuted(tensor, order), place, job);
  }
  const Turns turns{tensor.dtype(), tensor.size(axis), elementCount(withLeading(tensor.shape(), axis + 1, {}))};
  const auto channels = static_cast<std::size_t>(turns.channels);
  struct ChannelTotals {
    std::vector<Moments> channels;
    ColumnSums pending;

    void merge(const ChannelTotals& later) {
      for (std::size_t i = 0; i < channels.size(); ++i) channels[i].merge(later.channels[i]);
      later.pending.mergeInto(channels);
    }
  };
  const bool sideBySide = turns.run == 1 && turns.channels > 1 && ColumnSums::takes(turns.dtype);
  const auto add = [&](ChannelTotals& part, const Block& block) {
    sideBySide && !block.isHole() ? part.pending.add(block.data[0], block.positions, part.channels)
                                  : addBlock(turns, block, part.channels);
  };
  // Few enough parts that their totals together stay small.
  constexpr std::int64_t kMostTotals = 1 << 17;
  const BlockReader reader({tensor},
                           std::max<std::int64_t>(kMostTotals / std::max<std::int64_t>(turns.channels, 1), 2));
  ChannelTotals totals =
      foldBlocks(reader, job, ChannelTotals{std::vector<Moments>(channels), {turns.dtype, turns.channels}}, add);
  totals.pending.mergeInto(totals.channels);
  std::vector<Statistics> result;
  for (const Moments& moments : totals.channels) result.push_back(statisticsOf(moments, turns.dtype));
  return result;
}

}  // namespace tdscope
