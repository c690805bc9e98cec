#include "core/cluster/shards.h"
#include "core/operations/operation.h"

namespace tdscope {

namespace {

class ShardOperation final : public Operation {
 public:
  void declare(Options& options) override {
    options.add("FOLDER", m_folder, "The one that holds the shard's log").positional();
    options.add("NUMBER", m_number, "Which shard").positional();
  }

  ExitStatus run(const Target& /*target*/, FrontEnd& frontEnd, const Job& job) override {
    runShardIn(m_folder, static_cast<std::size_t>(m_number), job.stopToken());
    frontEnd.present({});
    return ExitStatus::Done;
  }

 private:
  std::string m_folder;
  std::int64_t m_number = 0;
};

}  // namespace

extern const OperationInfo kShardOperation{.name = "shard",
                                           .summary = "Run one shard of a scan; --slurm starts this on the nodes",
                                           .example = "shard --help",
                                           .make = makeOperation<ShardOperation>,
                                           .takes = Takes::Nothing};

}  // namespace tdscope
