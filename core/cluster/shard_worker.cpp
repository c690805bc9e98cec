// One shard's side of a round of scans.

#include <mutex>
#include <numeric>

#include "core/base/parallel.h"
#include "core/cluster/build_name.h"
#include "core/cluster/shard_order.h"
#include "core/cluster/shards.h"
#include "core/open/open.h"
#include "core/scan/executor.h"
#include "core/scan/file_stamps.h"
#include "core/scan/sealed_file.h"

namespace tdscope {

namespace {

void requireAsOrdered(const Dataset& dataset, const DatasetRecipe& recipe, const Job& job) {
  if (FileStamps(dataset, job).sharedDigest() != recipe.stamps)
    throw Error(ErrorKind::Io, "its files' sizes or times are not those with which the scan began", dataset.path);
}

std::vector<ScanOutcome> runOwnParts(const ShardOrder& order, std::size_t shard, ScanContext& context, const Job& job) {
  std::vector<ScanOutcome> outcomes;
  std::vector<Range> parts;
  std::vector<double> bytes;
  for (std::size_t scan = 0; scan < order.scans.size(); ++scan) {
    const WantedScan& wanted = order.scans[scan];
    const auto share = std::ranges::find(wanted.shares, shard, &WantedScan::Share::shard);
    if (share == wanted.shares.end()) continue;
    outcomes.push_back({scan});
    parts.push_back(share->parts);
    bytes.push_back(wanted.cut.bytesOf(share->parts));
  }
  const double total = std::accumulate(bytes.begin(), bytes.end(), 0.0);
  const auto run = [&](std::size_t i) {
    const auto& [key, cut, shares] = order.scans[outcomes[i].scan];
    try {
      outcomes[i].states = runScanParts(key, context, cut, parts[i], job.part(cut.bytesOf(cut.allParts()), total));
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Io) throw;  // another node, or a later try, may not meet it
      outcomes[i].fault = {error.kind(), error.cause(), error.file(), error.key()};
    }
  };
  forEachBySize(
      outcomes.size(), [&](std::size_t i) { return static_cast<std::int64_t>(std::min(bytes[i], 1e18)); }, run);
  return outcomes;
}

}  // namespace

std::string runShard(std::string_view order, std::size_t shard, const Job& job) {
  if (const auto build = ArchiveReader(order).read<std::string>(); build != buildName())
    throw Error(ErrorKind::Refused, "the shard is for tdscope " + build + ", and this is " + buildName());
  const auto ordered = deserialised<ShardOrder>(order);
  const Job quiet = job.part(0, 1);
  std::vector<DatasetPtr> datasets;
  for (const DatasetRecipe& recipe : ordered.datasets)
    requireAsOrdered(*datasets.emplace_back(openDataset(recipe.path, quiet, recipe.options)), recipe, job);

  ScanContext context(*datasets.front(), quiet, datasets.back().get());
  const std::vector<ScanOutcome> outcomes = runOwnParts(ordered, shard, context, job);
  for (std::size_t i = 0; i < datasets.size(); ++i) requireAsOrdered(*datasets[i], ordered.datasets[i], job);
  return serialised(outcomes);
}

void runShardIn(const std::string& folder, std::size_t shard, const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  const auto order = readSealed(orderFileIn(folder));
  if (!order) throw Error(ErrorKind::NoSuchFile, "is missing or damaged", orderFileIn(folder));
  const std::string progressFile = shardFileIn(folder, shard, kProgressEnding);
  std::mutex mutex;
  Clock::time_point nextNote = Clock::now();
  const auto note = [&](double fraction) {
    const std::unique_lock lock(mutex, std::try_to_lock);
    if (!lock || Clock::now() < nextNote) return;
    nextNote = Clock::now() + std::chrono::seconds(1);
    writeSealed(progressFile, serialised(fraction));
  };
  ShardRound{folder}.keep(shard, runShard(*order, shard, Job(stop, note)));
}

}  // namespace tdscope
