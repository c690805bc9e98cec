#include "core/cluster/shard_order.h"

#include "core/cluster/shards.h"
#include "core/scan/sealed_file.h"

namespace tdscope {

std::vector<std::size_t> shareOut(std::vector<WantedScan>& scans, std::int64_t shardCount) {
  constexpr double kBytesWorthOfOpening = 64 * kKiB;
  const auto weightOf = [&](const ScanCut& cut, Range parts) {
    return cut.bytesOf(parts) + (parts.begin == 0 ? kBytesWorthOfOpening : 0);
  };
  double total = 0;
  for (const WantedScan& scan : scans) total += weightOf(scan.cut, scan.cut.allParts());
  std::vector<std::size_t> used;
  double before = 0;
  for (WantedScan& scan : scans) {
    const std::int64_t count = scan.cut.allParts().size();
    const std::int64_t step = scan.cut.isInOrder ? count : 1;
    for (Range parts{0, step}; parts.begin < count; parts = parts.shifted(step)) {
      const double weight = weightOf(scan.cut, parts);
      const double middle = (before + weight / 2) / total * static_cast<double>(shardCount);
      const auto shard = static_cast<std::size_t>(std::min(static_cast<std::int64_t>(middle), shardCount - 1));
      before += weight;
      if (used.empty() || used.back() != shard) used.push_back(shard);
      if (scan.shares.empty() || scan.shares.back().shard != shard) scan.shares.push_back({shard, parts});
      scan.shares.back().parts.end = parts.end;
    }
  }
  return used;
}

std::string orderFileIn(const std::string& folder) { return folder + "/order"; }

std::string shardFileIn(const std::string& folder, std::size_t shard, std::string_view ending) {
  return folder + "/shard-" + std::to_string(shard) + std::string(ending);
}

void ShardRound::keep(std::size_t shard, std::string_view result) const {
  writeSealed(shardFileIn(folder, shard, kResultEnding), result);
}

}  // namespace tdscope
