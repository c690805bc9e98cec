#include "core/analysis/sample_values.h"

#include "core/tensor/convert.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/reading/storage_order.h"

namespace tdscope {
namespace {

/// Where each run starts. A chunk is decoded whole, so all runs fall in a few chunks, which lie far apart.
std::vector<std::int64_t> runStarts(const Tensor& tensor, std::int64_t runs) {
  constexpr std::int64_t kMostDecodedBytes = 16 * kMiB;
  const std::int64_t count = tensor.elementCount();
  const std::int64_t chunk = nextChunkBoundary(tensor, 1);
  const std::int64_t affordable = std::max<std::int64_t>(kMostDecodedBytes / itemBytes(tensor.dtype()), 1);
  const std::int64_t groups = std::clamp<std::int64_t>(affordable / chunk, 1, runs);
  const std::int64_t runsEach = ceilDiv(runs, groups);
  // A compressed stream would have to be unpacked to its end.
  const bool staysAtStart = tensor.source()->prefersOrder();
  const bool isSpread = groups == runs || count <= affordable;
  const std::int64_t spacing = staysAtStart ? kSampleRunLength
                               : isSpread   ? count / runs
                                            : std::max(std::min(chunk, affordable) / runsEach, kSampleRunLength);
  std::vector<std::int64_t> starts;
  for (std::int64_t run = 0; run < runs; ++run) {
    std::int64_t stretch = run * spacing;
    if (!staysAtStart && !isSpread)
      stretch = nextChunkBoundary(tensor, run / runsEach * (count / groups)) + run % runsEach * spacing;
    // Each run starts at another place in its stretch, or all might fall on the same corner of a picture.
    constexpr std::int64_t kScatter = 2'654'435'761;
    starts.push_back(std::min(stretch + run * kScatter % (spacing - kSampleRunLength + 1), count - kSampleRunLength));
  }
  return starts;
}

}  // namespace

std::vector<double> sampleValues(const Tensor& tensor, std::int64_t runs, const Job& job) {
  const std::int64_t count = tensor.elementCount();
  const bool isWhole = count <= runs * kSampleRunLength;
  const Tensor sampled = isWhole || tensor.source()->chunks() == nullptr ? tensor : inAnyOrder(tensor);
  const std::vector<std::int64_t> starts = isWhole ? std::vector<std::int64_t>() : runStarts(sampled, runs);
  std::vector<double> values(static_cast<std::size_t>(std::min(count, runs * kSampleRunLength)));
  RegionReader reader(sampled);
  for (std::int64_t run = 0; run * kSampleRunLength < std::ssize(values); ++run) {
    job.checkpoint();
    const std::int64_t start = isWhole ? run * kSampleRunLength : starts[static_cast<std::size_t>(run)];
    const Range positions{start, std::min(start + kSampleRunLength, count)};
    toReals(tensor.dtype(), reader.view(positions), values.data() + run * kSampleRunLength, positions.size());
  }
  reader.verify();
  return values;
}

}  // namespace tdscope
