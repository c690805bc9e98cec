#pragma once
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/job.h"
#include "core/base/range.h"

namespace tdscope {

/// Scans that are ready to run, in shards of about equal bytes. A request may need several rounds.
struct ShardRound {
  std::string folder;               ///< In the user's cache. It holds the order, and each finished shard's result.
  std::string order;                ///< All that a shard needs besides its number and the dataset's files.
  std::vector<std::size_t> shards;  ///< Those that have yet to finish.

  /// Takes what runShard() gave. Throws Error.
  void keep(std::size_t shard, std::string_view result) const;
};

class ShardRunner {
 public:
  virtual ~ShardRunner() = default;

  /// Blocks until each shard has finished or failed, and gives for each that may have failed what is known of the
  /// cause. Throws Error if none can be started, and Cancelled once it has cancelled them.
  [[nodiscard]] virtual std::map<std::size_t, std::string> run(const ShardRound& round, const Job& job) = 0;
  /// A round after the first that reads less than this is not worth starting shards for.
  [[nodiscard]] virtual std::int64_t leastBytes() const { return 64 * kMiB; }
};

// Both block, and throw Error and Cancelled.

/// Runs one shard of an order, on any machine that sees the dataset at the same path.
[[nodiscard]] std::string runShard(std::string_view order, std::size_t shard, const Job& job);
/// The same for the order in a round's folder, where its progress and its result go too.
void runShardIn(const std::string& folder, std::size_t shard, const std::stop_token& stop);

}  // namespace tdscope
