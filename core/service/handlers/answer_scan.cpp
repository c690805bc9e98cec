#include "core/service/handlers/answer_scan.h"

#include "core/base/text.h"
#include "core/cluster/shard_executor.h"
#include "core/cluster/slurm.h"
#include "core/scan/kept_scans.h"
#include "core/vocabulary/requests/diff.h"

namespace tdscope {

std::any answerScan(const RequestKind& kind, const Question& question, const Job& job, const OnAnyDraft& onDraft) {
  const auto& dataset = question.about.held<Dataset>();
  ScanSetting setting = job.scans();
  const ScanOptions& options = job.scans().options;
  if (setting.listener && options.shards == 0 && isOnDisk(dataset) && hasSlurm()) job.tell({.offersCluster = true});
  if (options.shards < 0 || options.shards > kMostShards)
    throw Error(ErrorKind::Argument, "a scan can have 1 to " + formatCount(kMostShards) + " shards");
  const bool isPreparing = kind.scanning == Scanning::Prepares;
  if (isPreparing && !isOnDisk(dataset))
    throw Error(ErrorKind::Argument, "only a whole dataset on disk can be prepared", dataset.name);
  const bool reuses = kind.scanning == Scanning::MayReuse && options.reuses && isOnDisk(dataset);

  std::optional<KeptScans> kept;
  if (isPreparing || reuses) setting.kept = &kept.emplace(dataset, isPreparing, job);
  if (isPreparing) kept->requireKeepable();

  std::optional<SlurmRunner> slurm;
  std::optional<ShardExecutor> shards;
  if (options.shards > 0) {
    std::vector<const Dataset*> datasets{&dataset};
    if (const auto* diff = std::any_cast<DiffRequest>(&question.request))
      datasets.push_back(&diff->other.held<Dataset>());
    ShardRunner& runner = setting.runner != nullptr ? *setting.runner : slurm.emplace(options.slurmArguments);
    setting.executor = &shards.emplace(datasets, runner, reuses, job);
  }

  std::any answer = kind.handle(question, job.with(std::move(setting)), onDraft);
  if (shards) shards->finish();
  if (isPreparing) kept->requireAllKept();
  if (const auto madeAt = kept ? kept->oldestUsed() : std::nullopt) job.tell({.keptAt = madeAt});
  return answer;
}

}  // namespace tdscope
