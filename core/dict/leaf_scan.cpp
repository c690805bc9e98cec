#include "core/dict/leaf_scan.h"

#include "core/base/parallel.h"
#include "core/base/shared_scan.h"

namespace tdscope {

void scanLeaves(const std::vector<Leaf>& leaves, const Job& job,
                const std::function<void(std::size_t, const Job&)>& scan) {
  constexpr std::int64_t kLargeBytes = 8 * kMiB;
  constexpr double kBytesWorthOfOpening = 64 * kKiB;
  const auto weightOf = [&](std::size_t i) {
    return kBytesWorthOfOpening + static_cast<double>(leaves[i].values.byteSize());
  };
  double totalWeight = 0;
  std::vector<std::size_t> small;
  std::vector<std::size_t> large;
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    totalWeight += weightOf(i);
    (leaves[i].values.byteSize() < kLargeBytes ? small : large).push_back(i);
  }
  ScanBranches branches(job);
  const auto run = [&](std::size_t i) {
    job.checkpoint();
    branches.run(i, job.part(weightOf(i), totalWeight), [&](const Job& share) { scan(i, share); });
  };
  parallelFor(small.size(), [&](std::size_t i) { run(small[i]); });
  for (const std::size_t i : large) run(i);
  branches.finish();
}

}  // namespace tdscope
