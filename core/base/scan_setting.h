#pragma once
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace tdscope {

inline constexpr std::int64_t kMostShards = 1000;

/// How the user wants a request's scans to be run. No choice here changes an answer.
struct ScanOptions {
  bool reuses = false;      ///< Answer from kept scans where they are valid, and keep long ones.
  std::int64_t shards = 0;  ///< With 0, they run in the service's own process.
  std::string slurmArguments;
};

/// What a scan has to say besides how far it is. Each piece of news sets one member.
struct ScanNews {
  bool offersCluster = false;          ///< The request could be asked again with shards.
  std::optional<std::string> queue;    ///< What the shards are doing: "3 running, 5 queued (Resources)".
  std::optional<std::int64_t> keptAt;  ///< A kept scan was used, which was made so many seconds after 1970.
};

class KeptScans;
class ScanExecutor;
class ShardRunner;

/// What a Job carries for its scans. The pointers stay in one process, and outlive the job.
struct ScanSetting {
  ScanOptions options;
  std::function<void(const ScanNews&)> listener;  ///< Called from any thread.
  ShardRunner* runner = nullptr;                  ///< Runs the shards in place of Slurm.
  // The service sets these.
  KeptScans* kept = nullptr;
  ScanExecutor* executor = nullptr;  ///< By default, scans run on this machine's cores.
};

}  // namespace tdscope
