#include "core/search/true_groups.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "core/expression/computed.h"
#include "core/expression/computed_source.h"
#include "core/tensor/reading/blocks.h"
#include "core/tensor/reading/storage_order.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

const std::byte* firstNonZero(const std::byte* at, const std::byte* end) {
  static constexpr std::array<std::byte, 256> kZeros{};
  while (end - at >= std::ssize(kZeros) && *at == std::byte{0} && std::memcmp(at, kZeros.data(), kZeros.size()) == 0)
    at += kZeros.size();
  return std::find_if(at, end, [](std::byte truth) { return truth != std::byte{0}; });
}

/// The order in which to read truths that are worked out from Fortran-order leaves alone, whose rows lie side by side.
std::optional<std::vector<std::size_t>> orderWithRowsLast(const Tensor& truths) {
  const std::vector<Tensor> inputs = elementwiseInputs(truths);
  std::vector<std::size_t> order = storageOrder(inputs.front());
  const auto isAlike = [&](const Tensor& input) {
    return input.source()->bytesReadEach() == 1 && storageOrder(input) == order;
  };
  if (order.size() < 2 || order.back() != 0 || !std::ranges::all_of(inputs, isAlike)) return std::nullopt;
  return order;
}

/// Goes down each column of a band of rows in turn, and marks the rows.
PartialTrueGroups findTrueRowsInBand(const Tensor& truths, const std::vector<std::size_t>& order, Range within,
                                     std::int64_t most, const Job& job) {
  const std::int64_t rows = within.size();
  const Tensor band = withInputViews(truths, [&](const Tensor& input) {
    return permuted(input[{Slice{within.begin, within.end}}], order);
  });
  std::vector<std::uint8_t> marks(static_cast<std::size_t>(rows));
  const Job share = job.part(static_cast<double>(rows), static_cast<double>(truths.size(0)));
  BlockReader(band).forEach(share, [&](std::size_t /*part*/, const Block& block) {
    if (block.isHole()) return;
    const std::byte* end = block.data[0] + block.count();
    std::int64_t columnStart = block.positions.begin / rows * rows;
    for (const std::byte* hit = firstNonZero(block.data[0], end); hit != end; hit = firstNonZero(hit + 1, end)) {
      const std::int64_t position = block.positions.begin + (hit - block.data[0]);
      if (position - columnStart >= rows) columnStart = position / rows * rows;
      const std::atomic_ref mark(marks[static_cast<std::size_t>(position - columnStart)]);
      if (mark.load(std::memory_order_relaxed) == 0) mark.store(1, std::memory_order_relaxed);
    }
  });
  PartialTrueGroups found{static_cast<std::size_t>(most)};
  for (std::size_t row = 0; row < marks.size(); ++row) {
    if (marks[row] != 0) found.add(within.begin + static_cast<std::int64_t>(row));
  }
  return found;
}

ScanPlan<PartialTrueGroups> planByColumn(const Tensor& truths, const std::vector<std::size_t>& order,
                                         std::int64_t most) {
  constexpr std::int64_t kBandRows = 16 * kMiB;
  const std::int64_t rows = truths.size(0);
  const std::int64_t rowBytes = elementwiseInputs(truths).front().byteSize() / std::max<std::int64_t>(rows, 1);
  const auto scanParts = [=](const ScanCut& cut, Range parts, const Job& job) {
    PartialTrueGroups total{static_cast<std::size_t>(most)};
    for (Range left = cut.positionsOf(parts); !left.empty(); left.begin += kBandRows)
      total.merge(
          findTrueRowsInBand(truths, order, {left.begin, std::min(left.begin + kBandRows, left.end)}, most, job));
    return total;
  };
  return planInRuns<PartialTrueGroups>(
      ScanCut::evenly({{0, rows}}, rows, std::clamp(rows / kMostShards, 64 * kKiB, kBandRows), rowBytes), scanParts);
}

}  // namespace

void PartialTrueGroups::add(std::int64_t group) {
  if (found.count++ == 0) lowest = group;
  highest = group;
  if (found.first.size() <= most) found.first.push_back(group);  // one more, since the first may be the last part's too
}

void PartialTrueGroups::merge(const PartialTrueGroups& later) {
  if (later.found.count == 0) return;
  if (found.count == 0) lowest = later.lowest;
  const std::ptrdiff_t shared = later.lowest == highest ? 1 : 0;
  found.count += later.found.count - shared;
  found.first.insert(found.first.end(), later.found.first.begin() + shared, later.found.first.end());
  found.first.resize(std::min(found.first.size(), most));
  highest = later.highest;
}

TrueGroups PartialTrueGroups::finish() && {
  found.first.resize(std::min(found.first.size(), most));
  return std::move(found);
}

ScanPlan<PartialTrueGroups> TrueGroupsOf::plan(const Tensor& values) const {
  const Tensor truths = asTruths(values);
  if (const auto order = orderWithRowsLast(truths); order && width * truths.size(0) == truths.elementCount())
    return planByColumn(truths, *order, most);
  const auto add = [width = width](PartialTrueGroups& part, const Block& block) {
    if (block.isHole()) return;
    const std::byte* first = block.data[0];
    for (std::int64_t at = std::max(block.positions.begin, (part.highest + 1) * width); at < block.positions.end;
         at = (part.highest + 1) * width) {
      const std::byte* hit = firstNonZero(first + (at - block.positions.begin), first + block.count());
      if (hit == first + block.count()) return;
      part.add((block.positions.begin + (hit - first)) / width);
    }
  };
  // Each part may list as many as the result does.
  const std::int64_t parts =
      std::clamp<std::int64_t>((1 << 23) / std::max<std::int64_t>(most, 1), 4, BlockReader::kMostParts);
  return planFold(BlockReader({truths}, parts, only), PartialTrueGroups{static_cast<std::size_t>(most)}, add);
}

}  // namespace tdscope
