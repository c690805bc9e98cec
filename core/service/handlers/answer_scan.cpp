#include "core/service/handlers/answer_scan.h"

#include "core/base/text.h"
#include "core/cluster/coordinator.h"
#include "core/cluster/slurm.h"
#include "core/scan/kept_store.h"
#include "core/vocabulary/requests/episodes.h"

namespace tdscope {
namespace {

/// Runs scans here until they add up to what is worth starting shards for, and defers the rest.
class ShortScansOnly final : public ScanSharing {
 public:
  ShortScansOnly(std::int64_t mostBytes, Job job) : m_room(static_cast<double>(mostBytes)), m_job(std::move(job)) {}

  std::string scan(const std::string& /*name*/, const ScanCut& cut, RunParts run, Merge merge) override {
    m_room -= cut.bytesOf(cut.allParts());
    if (hasDeferred()) throw ScanDeferred();
    return merge({run(cut, cut.allParts(), m_job)});
  }
  [[nodiscard]] bool isReplayed() const override { return false; }
  [[nodiscard]] bool hasDeferred() const { return m_room < 0; }

 private:
  std::atomic<double> m_room;
  Job m_job;
};

/// Empty unless kept scans leave little to read.
std::optional<std::any> answerFromKept(const RequestKind& kind, const Question& question, std::int64_t mostBytes,
                                       const Job& job) {
  const Job quiet = job.part(0, 1);
  ShortScansOnly sharing(mostBytes, quiet);
  ScanScope scope(sharing);
  try {
    std::any answer = kind.handle(question, scope.applyTo(quiet), {});
    if (!sharing.hasDeferred()) return answer;
  } catch (const ScanDeferred&) {  // NOLINT(bugprone-empty-catch): it takes shards after all
  }
  return std::nullopt;
}

/// One that goes on from an earlier list reads little, and that list is only here.
bool canBeShared(const Question& question) {
  const auto* episodes = std::any_cast<EpisodesRequest>(&question.request);
  return episodes == nullptr || !episodes->earlier;
}

std::any answerHereOrInShards(const RequestKind& kind, const Question& question, KeptStore* kept, const Job& job,
                              const OnAnyDraft& onDraft) {
  const ScanSetting& setting = job.scans();
  if (setting.options.shards == 0 || !canBeShared(question)) return kind.handle(question, job, onDraft);
  if (setting.options.shards < 0 || setting.options.shards > kMostShards)
    throw Error(ErrorKind::Argument, "a scan can have 1 to " + formatCount(kMostShards) + " shards");
  std::optional<SlurmRunner> slurm;
  ShardRunner& runner = setting.runner != nullptr ? *setting.runner : slurm.emplace(setting.options.slurmArguments);
  if (kept != nullptr && kind.scanning == Scanning::MayReuse) {
    if (auto answer = answerFromKept(kind, question, runner.leastBytes(), job)) return std::move(*answer);
    kept->forgetUse();
  }
  return answerInShards(question, runner, job);
}

}  // namespace

std::any answerScan(const RequestKind& kind, const Question& question, const Job& job, const OnAnyDraft& onDraft) {
  const auto& dataset = question.about.held<Dataset>();
  ScanSetting setting = job.scans();
  if (setting.listener && setting.options.shards == 0 && isOnDisk(dataset) && canBeShared(question) && hasSlurm())
    job.tell({.offersCluster = true});
  const bool isPreparing = kind.scanning == Scanning::Prepares;
  if (isPreparing && !isOnDisk(dataset))
    throw Error(ErrorKind::Argument, "only a whole dataset on disk can be prepared", dataset.name);
  if (!isPreparing && !(kind.scanning == Scanning::MayReuse && setting.options.reuses && isOnDisk(dataset)))
    return answerHereOrInShards(kind, question, nullptr, job, onDraft);

  KeptStore kept(dataset, isPreparing, job);
  setting.kept = &kept;
  if (isPreparing) kept.requireKeepable();
  std::any answer = answerHereOrInShards(kind, question, &kept, job.with(std::move(setting)), onDraft);
  if (isPreparing) kept.requireAllKept();
  if (const auto madeAt = kept.oldestUsed()) job.tell({.keptAt = madeAt});
  return answer;
}

}  // namespace tdscope
