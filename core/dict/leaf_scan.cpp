#include "core/dict/leaf_scan.h"

#include "core/base/parallel.h"

namespace tdscope {

std::vector<double> sharesOfLeaves(const std::vector<Leaf>& leaves) {
  constexpr double kBytesWorthOfOpening = 64 * kKiB;
  std::vector<double> shares;
  double total = 0;
  for (const Leaf& leaf : leaves)
    total += shares.emplace_back(kBytesWorthOfOpening + static_cast<double>(leaf.values.byteSize()));
  for (double& share : shares) share /= total;
  return shares;
}

void scanLeaves(const std::vector<Leaf>& leaves, const Job& job,
                const std::function<void(std::size_t, const Job&)>& scan) {
  const std::vector<double> shares = sharesOfLeaves(leaves);
  forEachBySize(
      leaves.size(), [&](std::size_t i) { return leaves[i].values.byteSize(); },
      [&](std::size_t i) {
        job.checkpoint();
        scan(i, job.part(shares[i], 1));
      });
}

}  // namespace tdscope
