#include "core/analysis/channels.h"

#include <cstring>

#include "core/analysis/kernels/moments_kernel.h"
#include "core/analysis/masked.h"
#include "core/tensor/convert.h"
#include "core/tensor/reading/storage_order.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

/// The position of the channel's value number `own`.
std::int64_t positionOfValue(const ChannelLayout& layout, std::int64_t channel, std::int64_t own) {
  return own / layout.run * layout.period() + channel * layout.run + own % layout.run;
}

template <typename Item>
void gatherItems(const std::byte* from, std::int64_t stride, std::int64_t count, std::byte* out) {
  const auto* items = reinterpret_cast<const Item*>(from);
  for (std::int64_t i = 0; i < count; ++i) reinterpret_cast<Item*>(out)[i] = items[i * stride];
}

/// Copies the channel's values numbered `own` out of a view's items, the first of which is at the position `first`.
void gatherChannel(const ChannelLayout& layout, const std::byte* items, std::int64_t first, std::int64_t channel,
                   Range own, std::byte* out) {
  const std::int64_t itemSize = itemBytes(layout.dtype);
  const std::byte* from = items + (positionOfValue(layout, channel, own.begin) - first) * itemSize;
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
  thread_local std::vector<std::byte> truths(kBlockBytes);
  const std::int64_t first = block.positions.begin;
  // Where runs are long, a block reaches only a few of the channels.
  const Range runs{first / layout.run, ceilDiv(block.positions.end, layout.run)};
  for (std::int64_t turn = runs.begin; turn < std::min(runs.end, runs.begin + layout.channels); ++turn) {
    const std::int64_t channel = turn % layout.channels;
    const Range own{layout.valuesBefore(channel, first), layout.valuesBefore(channel, block.positions.end)};
    if (own.empty()) continue;
    Moments& total = totals[static_cast<std::size_t>(channel)];
    if (block.isHole()) {
      total.merge(Moments::ofConstant(holeValue(layout.dtype), own.size()));
      continue;
    }
    gatherChannel(layout, block.data[0], first, channel, own, gathered.data());
    std::int64_t count = own.size();
    if (block.data.size() > 1) {
      gatherChannel({DType::Bool, layout.channels, layout.run}, block.data[1], first, channel, own, truths.data());
      count = keepWhereTrue(layout.dtype, gathered.data(), truths.data(), count, gathered.data());
    }
    total.merge(momentsOf(layout.dtype, gathered.data(), count));
  }
}

}  // namespace

void PartialChannels::add(const Block& block) {
  if (isMasked && block.isHole()) return;
  const bool sideBySide = !isMasked && layout.run == 1 && layout.channels > 1;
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
  result.reserve(totals.size());
  for (const Moments& moments : totals) result.push_back(statisticsOf(moments, layout.dtype));
  return result;
}

ChannelViews ChannelViews::of(const Tensor& values, std::optional<std::size_t> axis,
                              const std::optional<Tensor>& mask) {
  const std::vector<std::size_t> order = storageOrder(values);
  ChannelViews channels{{permuted(values, order)},
                        {values.dtype(), 1, std::max<std::int64_t>(values.elementCount(), 1)}};
  if (mask) channels.views.push_back(permuted(*mask, order));
  if (!axis) return channels;
  const auto place = static_cast<std::size_t>(std::ranges::find(order, *axis) - order.begin());
  channels.layout.channels = values.size(*axis);
  channels.layout.run = elementCount(withLeading(channels.views[0].shape(), place + 1, {}));
  return channels;
}

ScanPlan<PartialChannels> planChannelStatistics(const Tensor& tensor, std::size_t axis) {
  return planChannelStatistics(ChannelViews::of(tensor, axis));
}

ScanPlan<PartialChannels> planChannelStatistics(const ChannelViews& channels) {
  return foldOfChannelStatistics(channels).plan();
}

Fold<PartialChannels> foldOfChannelStatistics(const ChannelViews& channels) {
  const ChannelLayout& layout = channels.layout;
  const ColumnSums columns = ColumnSums::empty(layout.dtype, layout.channels);
  // Few enough parts that their totals together stay small, and that merging them, which one core does, is a small
  // share of the work.
  constexpr std::int64_t kMostTotals = 1 << 17;
  constexpr std::int64_t kBytesWorthAMerge = 64 * kKiB;
  constexpr std::int64_t kPartsForAllCores = 64;
  const std::int64_t partsThatFit = std::max<std::int64_t>(kMostTotals / std::max<std::int64_t>(layout.channels, 1), 2);
  const std::int64_t partsThatPay =
      channels.views[0].byteSize() / kBytesWorthAMerge / std::max<std::int64_t>(columns.width, 1);
  return {
      BlockReader(channels.views, std::min(partsThatFit, std::max(partsThatPay, kPartsForAllCores))),
      {layout, std::vector<Moments>(static_cast<std::size_t>(layout.channels)), columns, channels.views.size() > 1}};
}

std::vector<Statistics> computeChannelStatistics(const Tensor& tensor, std::size_t axis, const Job& job) {
  return planChannelStatistics(tensor, axis).run(job);
}

}  // namespace tdscope
