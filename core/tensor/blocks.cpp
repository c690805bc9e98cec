#include "core/tensor/blocks.h"

#include <algorithm>
#include <numeric>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/tensor/storage_order.h"

namespace tdscope {
namespace {

constexpr std::int64_t kBlocksPerSmallestPart = 16;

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

BlockReader::BlockReader(const std::vector<Tensor>& views, std::int64_t mostParts) {
  const std::int64_t count = views.at(0).elementCount();
  std::int64_t reach = 1;
  std::int64_t preferredRun = 0;
  for (const Tensor& view : views) {
    if (view.elementCount() != count) throw Error(ErrorKind::Argument, "views read in step must be of one size");
    m_readers.emplace_back(view);
    m_inOrder = m_inOrder || view.source()->prefersOrder();
    reach = std::max(reach, reachPerElement(view));
    preferredRun = std::max(preferredRun, m_readers.back().preferredRun());
  }
  m_stored = unionOfStored(m_readers);
  m_storedCount = totalSize(m_stored);
  m_blockCount = kBlockBytes / reach;

  // Parts hold equal amounts of stored data, so that a mostly empty buffer still uses every core. They end at
  // seams, so that no chunk is decoded twice.
  const std::int64_t perPart =
      m_blockCount * std::max({kBlocksPerSmallestPart, ceilDiv(preferredRun, m_blockCount),
                               ceilDiv(m_storedCount, m_blockCount * std::min(mostParts, kMostParts))});
  m_partStarts.push_back(0);
  std::int64_t room = perPart;
  for (Range range : m_stored) {
    range.begin = std::max(range.begin, m_partStarts.back());
    while (range.size() > room) {
      const std::int64_t wanted = range.begin + room;
      for (const Tensor& view : views) range.begin = std::max(range.begin, nextSeam(view, wanted));
      m_partStarts.push_back(range.begin);
      room = perPart;
    }
    room -= std::max<std::int64_t>(range.size(), 0);
  }
  if (m_partStarts.size() == 1 || m_partStarts.back() < count) m_partStarts.push_back(count);
}

std::vector<std::size_t> BlockReader::allParts() const {
  std::vector<std::size_t> parts(partCount());
  std::iota(parts.begin(), parts.end(), 0);
  return parts;
}

void BlockReader::forEach(const Job& job, const Visit& visit) const { forEachInParts(allParts(), job, visit); }

void BlockReader::forEachInParts(std::span<const std::size_t> parts, const Job& job, const Visit& visit) const {
  const bool rises = std::ranges::adjacent_find(parts, std::greater_equal<>()) == parts.end();
  if (!rises || (!parts.empty() && parts.back() >= partCount())) {
    throw Error(ErrorKind::Argument, "parts must be in rising order, and below " + std::to_string(partCount()));
  }
  if (m_inOrder) {
    for (const std::size_t part : parts) walkPart(part, job, visit);
  } else {
    parallelFor(parts.size(), [&](std::size_t i) { walkPart(parts[i], job, visit); });
  }
}

void BlockReader::forEachInOrder(const Job& job, const Visit& visit) const {
  for (std::size_t part = 0; part < partCount(); ++part) walkPart(part, job, visit);
}

void BlockReader::walkPart(std::size_t part, const Job& job, const Visit& visit) const {
  job.checkpoint();
  std::vector<RegionReader> readers;
  for (const RegionReader& reader : m_readers) readers.push_back(reader.fork());
  const Range span{m_partStarts[part], m_partStarts[part + 1]};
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
  auto stored =
      std::partition_point(m_stored.begin(), m_stored.end(), [&](const Range& range) { return range.end <= at; });
  try {
    while (at < span.end) {
      job.checkpoint();
      const std::int64_t nextStored = stored == m_stored.end() ? span.end : std::min(stored->begin, span.end);
      if (at < nextStored) {
        visit(part, {{at, nextStored}, {}});
        at = nextStored;
        continue;
      }
      const Range positions{at, std::min({at + m_blockCount, stored->end, span.end})};
      for (std::size_t i = 0; i < readers.size(); ++i) data[i] = readers[i].view(positions);
      visit(part, {positions, data});
      job.advance(positions.size(), m_storedCount);
      at = positions.end;
      if (at == stored->end) ++stored;
      if (at - releasedUpTo >= m_blockCount * kBlocksPerStretch) verifyAndRelease();
    }
  } catch (const Error&) {
    verifyAndRelease();  // a lost page also makes write() fail, and is then the real cause
    throw;
  }
  verifyAndRelease();
  if (m_storedCount == 0) job.advance(1, 1);
}

}  // namespace tdscope
