#pragma once
#include "core/cluster/shard_order.h"
#include "core/cluster/shards.h"
#include "core/scan/executor.h"
#include "core/scan/file_stamps.h"

namespace tdscope {

/// Runs one request's scans in shards, a round at a time. The scans that follow from a round make the next.
class ShardExecutor final : public ScanExecutor {
 public:
  /// The scans must be of these datasets, which outlive this. A later round that reads little runs on this machine;
  /// with `maySkipShards`, so does the first. Throws Error unless other processes would read the same data.
  ShardExecutor(const std::vector<const Dataset*>& datasets, ShardRunner& runner, bool maySkipShards, Job job);

  void run(ScanTasks tasks) override;
  /// Call once the request has its answer. Throws Error if a dataset has changed meanwhile.
  void finish();

 private:
  struct Watched {
    const Dataset* dataset;
    FileStamps stamps;
  };

  void watch(const Dataset& dataset);
  void requireUnchanged() const;
  void claimFolder();
  /// For each scan of the order, its outcomes in order of the shards.
  [[nodiscard]] std::vector<std::vector<ScanOutcome>> runRound(const Job& job);
  [[noreturn]] void refuse(const ShardRound& round, std::map<std::size_t, std::string>& causes, std::size_t finished,
                           int tries) const;

  ShardRunner& m_runner;
  bool m_maySkipShards;
  Job m_job;
  double m_progressLeft = 1;
  ShardOrder m_order;
  std::vector<Watched> m_watched;
  std::optional<File> m_folder;
};

}  // namespace tdscope
