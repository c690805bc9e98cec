#include "core/analysis/sample_values.h"

#include <algorithm>

#include "core/tensor/convert.h"
#include "core/tensor/region_reader.h"

namespace tdscope {

std::vector<double> sampleValues(const Tensor& tensor, std::int64_t runs, const Job& job) {
  const std::int64_t count = tensor.elementCount();
  const bool isWhole = count <= runs * kSampleRunLength;
  // A compressed stream would have to be unpacked to its end.
  const std::int64_t spacing = isWhole || tensor.source()->prefersOrder() ? kSampleRunLength : count / runs;
  std::vector<double> values(static_cast<std::size_t>(std::min(count, runs * kSampleRunLength)));
  RegionReader reader(tensor);
  for (std::int64_t run = 0; run * kSampleRunLength < std::ssize(values); ++run) {
    job.checkpoint();
    // Each run starts at another place in its stretch, or all might fall on the same corner of a picture.
    constexpr std::int64_t kScatter = 2'654'435'761;
    const std::int64_t start = run * spacing + run * kScatter % (spacing - kSampleRunLength + 1);
    const Range positions{start, std::min(start + kSampleRunLength, count)};
    toReals(tensor.dtype(), reader.view(positions), values.data() + run * kSampleRunLength, positions.size());
  }
  reader.verify();
  return values;
}

}  // namespace tdscope
