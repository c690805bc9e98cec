#include "core/analysis/channels.h"

#include <algorithm>
#include <cstring>

#include "core/analysis/moments_kernel.h"
#include "core/tensor/convert.h"
#include "core/tensor/reshape.h"
#include "core/tensor/storage_order.h"

namespace tdscope {
namespace {

/// How many of a channel's values lie before a position.
std::int64_t valuesBefore(const ChannelLayout& layout, std::int64_t channel, std::int64_t position) {
  return position / layout.period() * layout.run +
         std::clamp<std::int64_t>(position % layout.period() - channel * layout.run, 0, layout.run);
}

/// The position of the channel's value number `own`.
std::int64_t positionOfValue(const ChannelLayout& layout, std::int64_t channel, std::int64_t own) {
  return own / layout.run * layout.period() + channel * layout.run + own % layout.run;
}

template <typename Item>
void gatherItems(const std::byte* from, std::int64_t stride, std::int64_t count, std::byte* out) {
  const auto* items = reinterpret_cast<const Item*>(from);
  for (std::int64_t i = 0; i < count; ++i) reinterpret_cast<Item*>(out)[i] = items[i * stride];
}

/// Copies the channel's values numbered `own` out of the block.
void gatherChannel(const ChannelLayout& layout, const Block& block, std::int64_t channel, Range own, std::byte* out) {
  const std::int64_t itemSize = itemBytes(layout.dtype);
  const std::byte* from =
      block.data[0] + (positionOfValue(layout, channel, own.begin) - block.positions.begin) * itemSize;
  if (layout.run == 1) {
    switch (itemSize) {
      case 1: gatherItems<std::uint8_t>(from, layout.channels, own.size(), out); return;
      case 2: gatherItems<std::uint16_t>(from, layout.channels, own.size(), out); return;
      case 4: gatherItems<std::uint32_t>(from, layout.channels, own.size(), out); return;
      case 8: gatherItems<std::uint64_t>(from, layout.channels, own.size(), out); return;
      default: break;
    }
  }
  for (std::int64_t at = own.begin, length = layout.run - at % layout.run; at < own.end; length = layout.run) {
    length = std::min(length, own.end - at);
    std::memcpy(out + (at - own.begin) * itemSize, from, static_cast<std::size_t>(length * itemSize));
    at += length;
    if (at < own.end) from += (length + layout.period() - layout.run) * itemSize;
  }
}

void addChannelByChannel(const ChannelLayout& layout, const Block& block, std::vector<Moments>& totals) {
  thread_local std::vector<std::byte> gathered(kBlockBytes);
  // Where runs are long, a block reaches only a few of the channels.
  const Range runs{block.positions.begin / layout.run, ceilDiv(block.positions.end, layout.run)};
  for (std::int64_t turn = runs.begin; turn < std::min(runs.end, runs.begin + layout.channels); ++turn) {
    const std::int64_t channel = turn % layout.channels;
    const Range own{valuesBefore(layout, channel, block.positions.begin),
                    valuesBefore(layout, channel, block.positions.end)};
    if (own.empty()) continue;
    if (!block.isHole()) gatherChannel(layout, block, channel, own, gathered.data());
    totals[static_cast<std::size_t>(channel)].merge(block.isHole()
                                                        ? Moments::ofConstant(holeValue(layout.dtype), own.size())
                                                        : momentsOf(layout.dtype, gathered.data(), own.size()));
  }
}

}  // namespace

void PartialChannels::add(const Block& block) {
  const bool sideBySide = layout.run == 1 && layout.channels > 1 && ColumnSums::takes(layout.dtype);
  if (sideBySide && !block.isHole()) {
    pending.add(block.data[0], block.positions, totals);
  } else {
    addChannelByChannel(layout, block, totals);
  }
}

void PartialChannels::merge(const PartialChannels& later) {
  for (std::size_t i = 0; i < totals.size(); ++i) totals[i].merge(later.totals[i]);
  later.pending.mergeInto(totals);
}

std::vector<Statistics> PartialChannels::finish() && {
  pending.mergeInto(totals);
  std::vector<Statistics> result;
  for (const Moments& moments : totals) result.push_back(statisticsOf(moments, layout.dtype));
  return result;
}

ScanPlan<PartialChannels> planChannelStatistics(const Tensor& tensor, std::size_t axis) {
  if (const std::vector<std::size_t> order = storageOrder(tensor); !std::ranges::is_sorted(order)) {
    const auto place = static_cast<std::size_t>(std::ranges::find(order, axis) - order.begin());
    return planChannelStatistics(permuted(tensor, order), place);
  }
  const ChannelLayout layout{tensor.dtype(), tensor.size(axis),
                             elementCount(withLeading(tensor.shape(), axis + 1, {}))};
  // Few enough parts that their totals together stay small.
  constexpr std::int64_t kMostTotals = 1 << 17;
  const std::int64_t mostParts = std::max<std::int64_t>(kMostTotals / std::max<std::int64_t>(layout.channels, 1), 2);
  return {BlockReader({tensor}, mostParts),
          {layout, std::vector<Moments>(static_cast<std::size_t>(layout.channels)),
           ColumnSums::empty(layout.dtype, layout.channels)}};
}

std::vector<Statistics> computeChannelStatistics(const Tensor& tensor, std::size_t axis, const Job& job) {
  return planChannelStatistics(tensor, axis).run(job);
}

}  // namespace tdscope
