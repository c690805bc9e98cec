#include "core/tensor/reading/blocks.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/tensor/reading/storage_order.h"

namespace tdscope {
namespace {

constexpr std::int64_t kBlocksPerSmallestPart = 16;
constexpr std::int64_t kUsualParts = 512;

// A scan checks its sources and hands its pages back a stretch at a time.
constexpr std::int64_t kBlocksPerStretch = 128;

Ranges unionOfStored(const std::vector<RegionReader>& readers) {
  Ranges all;
  for (const RegionReader& reader : readers) {
    const Ranges stored = reader.storedPositions();
    all.insert(all.end(), stored.begin(), stored.end());
  }
  std::sort(all.begin(), all.end(), [](const Range& a, const Range& b) { return a.begin < b.begin; });
  Ranges joined;
  for (const Range& range : all) appendRange(joined, range);
  return joined;
}

/// How many bytes of memory one element brings in: its own, or up to a page where elements lie far apart.
std::int64_t reachPerElement(const Tensor& view) {
  constexpr std::int64_t kPageBytes = 4 * kKiB;
  const std::int64_t spread = view.bounds().size() / std::max<std::int64_t>(view.elementCount(), 1);
  const std::int64_t own = std::max(itemBytes(view.dtype()), std::min(spread, kPageBytes));
  return std::min(own * std::min(view.source()->bytesReadEach(), kBlockBytes), kBlockBytes);
}

}  // namespace

BlockReader::BlockReader(const std::vector<Tensor>& views, std::int64_t mostParts, const std::optional<Ranges>& only) {
  const std::int64_t count = views.at(0).elementCount();
  std::int64_t reach = 1;
  std::int64_t preferredRun = 0;
  m_cut.bytesEach = 0;
  for (const Tensor& view : views) {
    if (view.elementCount() != count) throw Error(ErrorKind::Argument, "views read in step must be of one size");
    m_readers.emplace_back(view);
    m_cut.isInOrder = m_cut.isInOrder || view.source()->prefersOrder();
    m_cut.bytesEach += reachPerElement(view);
    reach = std::max(reach, reachPerElement(view));
    preferredRun = std::max(preferredRun, m_readers.back().preferredRun());
  }
  m_visited = only.value_or(Ranges{{0, count}});
  for (const Range& stored : unionOfStored(m_readers))
    forEachWithin(m_visited, stored, [&](Range range) { appendRange(m_cut.stored, range); });
  const std::int64_t storedCount = totalSize(m_cut.stored);
  m_blockCount = kBlockBytes / reach;

  // Parts hold equal amounts of stored data, so that a mostly empty buffer still uses every core. They end at
  // chunk boundaries, so that no chunk is decoded twice.
  const std::int64_t parts = std::min({std::max(kUsualParts, storedCount / (kGiB / reach)), mostParts, kMostParts});
  const std::int64_t perPart = m_blockCount * std::max({kBlocksPerSmallestPart, ceilDiv(preferredRun, m_blockCount),
                                                        ceilDiv(storedCount, m_blockCount * parts)});
  std::vector<std::int64_t>& starts = m_cut.partStarts;
  starts.push_back(0);
  std::int64_t room = perPart;
  for (Range range : m_cut.stored) {
    range.begin = std::max(range.begin, starts.back());
    while (range.size() > room) {
      const std::int64_t wanted = range.begin + room;
      for (const Tensor& view : views) range.begin = std::max(range.begin, nextChunkBoundary(view, wanted));
      starts.push_back(range.begin);
      room = perPart;
    }
    room -= std::max<std::int64_t>(range.size(), 0);
  }
  if (starts.size() == 1 || starts.back() < count) starts.push_back(count);
}

void BlockReader::forEach(const Job& job, const Visit& visit) const {
  forEachInCut(m_cut, m_cut.allParts(), job, visit);
}

void BlockReader::forEachInCut(const ScanCut& cut, Range parts, const Job& job, const Visit& visit) const {
  if (cut.partStarts.back() != m_cut.partStarts.back())
    throw Error(ErrorKind::Io, "has another size here than where the scan was planned");
  const std::int64_t storedCount = totalSize(cut.stored);
  runEach(static_cast<std::size_t>(parts.size()), [&](std::size_t i) {
    walkPart(cut, storedCount, static_cast<std::size_t>(parts.begin) + i, job,
             [&](const Block& block) { visit(i, block); });
  });
}

void BlockReader::forEachInOrder(const Job& job, const Visit& visit) const {
  const std::int64_t storedCount = totalSize(m_cut.stored);
  for (std::size_t part = 0; part < partCount(); ++part)
    walkPart(m_cut, storedCount, part, job, [&](const Block& block) { visit(part, block); });
}

void BlockReader::runEach(std::size_t count, const std::function<void(std::size_t)>& task) const {
  if (!m_cut.isInOrder) return parallelFor(count, task);
  for (std::size_t i = 0; i < count; ++i) task(i);
}

void BlockReader::walkPart(const ScanCut& cut, std::int64_t storedCount, std::size_t part, const Job& job,
                           FunctionRef<void(const Block&)> visit) const {
  job.checkpoint();
  std::vector<RegionReader> readers;
  for (const RegionReader& reader : m_readers) readers.push_back(reader.fork());
  const Range span = cut.positionsOf(static_cast<std::int64_t>(part));
  for (RegionReader& reader : readers) reader.expect(span, job);
  std::int64_t at = span.begin;
  std::int64_t releasedUpTo = at;
  const auto verifyAndRelease = [&] {
    for (RegionReader& reader : readers) {
      reader.verify();
      reader.doneWith({releasedUpTo, at});
    }
    releasedUpTo = at;
  };

  std::vector<const std::byte*> data(readers.size());
  auto stored = std::ranges::upper_bound(cut.stored, at, {}, &Range::end);
  try {
    while (at < span.end) {
      job.checkpoint();
      const std::int64_t nextStored = stored == cut.stored.end() ? span.end : std::min(stored->begin, span.end);
      if (at < nextStored) {
        forEachWithin(m_visited, {at, nextStored}, [&](Range hole) { visit({hole, {}}); });
        at = nextStored;
        continue;
      }
      const Range positions{at, std::min({at + m_blockCount, stored->end, span.end})};
      for (std::size_t i = 0; i < readers.size(); ++i) data[i] = readers[i].view(positions);
      visit({positions, data});
      job.advance(positions.size(), storedCount);
      at = positions.end;
      if (at == stored->end) ++stored;
      if (at - releasedUpTo >= m_blockCount * kBlocksPerStretch) verifyAndRelease();
    }
  } catch (const Error&) {
    verifyAndRelease();  // a lost page also makes write() fail, and is then the real cause
    throw;
  }
  verifyAndRelease();
  if (storedCount == 0) job.advance(1, 1);
}

}  // namespace tdscope
