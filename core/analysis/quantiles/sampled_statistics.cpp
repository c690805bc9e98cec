#include "core/analysis/quantiles/sampled_statistics.h"

#include <cmath>

#include "core/analysis/quantiles/rank_pass.h"
#include "core/tensor/convert.h"

namespace tdscope {

PartialSample PartialSample::empty(const ChannelViews& views) {
  constexpr double kMostValues = 1 << 21;
  constexpr double kLeastOfChannel = 128;
  const auto count = static_cast<double>(views.views[0].elementCount());
  const auto channels = static_cast<double>(std::max<std::int64_t>(views.layout.channels, 1));
  const double each = std::min(std::pow(count / channels, 2.0 / 3) * 0.7, kMostValues / channels);
  if (each < kLeastOfChannel || !RankPass::canSieve(views.layout)) return {};
  return {views.layout, static_cast<std::int64_t>(count / channels / each), views.views.size() > 1};
}

void PartialSample::add(const Block& block) {
  if (spacing == 0 || (isMasked && block.isHole())) return;
  const std::int64_t itemSize = itemBytes(layout.dtype);
  thread_local std::vector<std::byte> picked;
  picked.clear();
  const std::size_t before = values.size();
  for (std::int64_t stretch = block.positions.begin / spacing; stretch * spacing < block.positions.end; ++stretch) {
    std::uint64_t scatter = static_cast<std::uint64_t>(stretch + 1) * 0x9e3779b97f4a7c15;
    scatter = (scatter ^ (scatter >> 29U)) * 0xbf58476d1ce4e5b9;
    __extension__ using Wide = unsigned __int128;
    const std::int64_t position =
        stretch * spacing + static_cast<std::int64_t>((Wide{scatter} * static_cast<std::uint64_t>(spacing)) >> 64U);
    const std::int64_t at = position - block.positions.begin;
    if (at < 0 || at >= block.count() || (isMasked && block.data[1][at] == std::byte{0})) continue;
    if (layout.channels > 1) channels.push_back(position / layout.run % layout.channels);
    if (block.isHole()) {
      values.push_back(holeValue(layout.dtype));
    } else {
      picked.insert(picked.end(), block.data[0] + at * itemSize, block.data[0] + (at + 1) * itemSize);
    }
  }
  if (picked.empty()) return;
  values.resize(before + picked.size() / static_cast<std::size_t>(itemSize));
  toReals(layout.dtype, picked.data(), &values[before], std::ssize(picked) / itemSize);
}

void PartialSample::merge(const PartialSample& later) {
  values.insert(values.end(), later.values.begin(), later.values.end());
  channels.insert(channels.end(), later.channels.begin(), later.channels.end());
}

std::vector<std::vector<double>> PartialSample::finish() && {
  if (spacing == 0) return {};
  std::vector<std::vector<double>> samples(static_cast<std::size_t>(layout.channels));
  for (std::size_t i = 0; i < channels.size(); ++i) samples[static_cast<std::size_t>(channels[i])].push_back(values[i]);
  if (layout.channels == 1) samples[0] = std::move(values);
  for (std::vector<double>& sample : samples) std::erase_if(sample, [](double value) { return !std::isfinite(value); });
  return samples;
}

}  // namespace tdscope
