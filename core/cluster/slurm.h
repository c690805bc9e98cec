#pragma once
#include "core/cluster/shards.h"

namespace tdscope {

/// Whether sbatch is on the PATH. It looks once.
[[nodiscard]] bool hasSlurm();

/// Runs shards as the tasks of a job step inside an allocation, and as a job array outside one.
class SlurmRunner final : public ShardRunner {
 public:
  /// `arguments` go to srun or sbatch. Quotes and backslashes group them, and no shell sees them. Throws Error.
  explicit SlurmRunner(const std::string& arguments);

  [[nodiscard]] std::map<std::size_t, std::string> run(const ShardRound& round, const Job& job) override;

 private:
  std::vector<std::string> m_arguments;
};

}  // namespace tdscope
