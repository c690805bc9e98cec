#include "core/cluster/shard_executor.h"

#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>
#include <random>

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/cluster/build_name.h"
#include "core/scan/scan_cache.h"
#include "core/scan/sealed_file.h"

namespace tdscope {

ShardExecutor::ShardExecutor(const std::vector<const Dataset*>& datasets, ShardRunner& runner, bool maySkipShards,
                             Job job)
    : m_runner(runner), m_maySkipShards(maySkipShards), m_job(std::move(job)), m_order{buildName()} {
  for (const Dataset* dataset : datasets) watch(*dataset);
}

void ShardExecutor::run(ScanTasks tasks) {
  while (!tasks.empty()) {
    std::vector<std::optional<ScanCut>> cuts(tasks.size());
    parallelFor(tasks.size(), [&](std::size_t i) {
      m_job.checkpoint();
      cuts[i] = tasks[i]->cut();
    });
    double bytes = 0;
    for (const auto& cut : cuts) bytes += cut ? cut->bytesOf(cut->allParts()) : 0;
    const bool needsShards = !m_maySkipShards || bytes >= static_cast<double>(m_runner.leastBytes());

    m_order.scans.clear();
    std::vector<std::optional<std::size_t>> placeInOrder(tasks.size());
    for (std::size_t i = 0; needsShards && i < tasks.size(); ++i) {
      if (!cuts[i]) continue;
      placeInOrder[i] = m_order.scans.size();
      m_order.scans.push_back({tasks[i]->key(), std::move(*cuts[i])});
    }
    std::vector<std::vector<ScanOutcome>> outcomes;
    if (!m_order.scans.empty()) {
      // How many rounds there will be is not known, but the first is nearly always the longest.
      outcomes = runRound(m_job.part(std::exchange(m_progressLeft, m_progressLeft / 5) * 4 / 5, 1));
      m_maySkipShards = true;
    }

    std::vector<ScanTasks> following(tasks.size());
    const auto finishTask = [&](std::size_t i) {
      const auto takeStates = [&] {
        std::vector<std::string> states;
        for (ScanOutcome& outcome : outcomes[*placeInOrder[i]]) {
          if (outcome.fault) outcome.throwFault();
          states.push_back(std::move(outcome.states));
        }
        return states;
      };
      following[i] = placeInOrder[i] ? tasks[i]->finish(ScanTask::ShardStates(takeStates)) : tasks[i]->finish();
    };
    forEachBySize(
        tasks.size(), [&](std::size_t i) { return placeInOrder[i] ? 0 : tasks[i]->byteSize(); }, finishTask);
    tasks.clear();
    for (ScanTasks& some : following) std::ranges::move(some, std::back_inserter(tasks));
  }
}

void ShardExecutor::finish() {
  requireUnchanged();
  std::error_code ignored;  // what is left is trimmed in time
  if (m_folder) std::filesystem::remove_all(m_folder->path(), ignored);
}

void ShardExecutor::watch(const Dataset& dataset) {
  if (!isOnDisk(dataset))
    throw Error(ErrorKind::Argument, "only a whole dataset on disk can be scanned in shards", dataset.name);
  const FileStamps& stamps = m_watched.emplace_back(Watched{&dataset, {dataset, m_job}}).stamps;
  if (const auto file = stamps.changedSinceOpening())
    throw Error(ErrorKind::Io, "has changed since it was opened, so shards would read other data; open it again",
                *file);
  stamps.flush(true, m_job);
  m_order.datasets.push_back({dataset.path, dataset.options, stamps.sharedDigest()});
}

void ShardExecutor::requireUnchanged() const {
  for (const auto& [dataset, stamps] : m_watched) {
    if (const auto file = FileStamps(*dataset, m_job).changedSince(stamps))
      throw Error(ErrorKind::Io, "changed while it was scanned, so the shards do not belong together", *file);
  }
}

/// The same first round over the same files gets the same folder, unless another process is using that.
void ShardExecutor::claimFolder() {
  const std::string& path = m_order.datasets.front().path;
  std::string name = digestOf(serialised(m_order));
  for (const DatasetRecipe& other : m_order.datasets) (void)shardsFolderOf(other.path, name);
  trimCache();
  // On some file systems, the same sizes and times do not show that the values are the same.
  bool mayResume =
      std::ranges::none_of(m_watched, [](const Watched& each) { return each.stamps.hidingWrites().has_value(); });
  do {
    if (!std::exchange(mayResume, false)) name += fmt::format("-{:08x}", std::random_device()());
    makePrivateFolders(shardsFolderOf(path, name));
    m_folder = File::openFolder(shardsFolderOf(path, name));
  } while (::flock(m_folder->descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK);
}

std::vector<std::vector<ScanOutcome>> ShardExecutor::runRound(const Job& job) {
  constexpr int kTries = 3;
  ShardRound round{.shards = shareOut(m_order.scans, m_job.scans().options.shards)};
  if (!m_folder) claimFolder();
  round.order = serialised(m_order);
  round.folder = m_folder->path() + "/" + digestOf(round.order);
  writeSealed(orderFileIn(round.folder), round.order);

  const auto count = static_cast<double>(round.shards.size());
  std::map<std::size_t, std::string> results;
  std::map<std::size_t, std::string> causes;
  const auto collect = [&] {
    for (const std::size_t shard : round.shards) {
      const std::string file = shardFileIn(round.folder, shard, kResultEnding);
      auto result = readSealed(file);
      if (result) results[shard] = std::move(*result);
      if (!result) (void)std::remove(file.c_str());  // a damaged one would pass for a sign that its shard has ended
    }
    std::erase_if(round.shards, [&](std::size_t shard) { return results.contains(shard); });
  };
  collect();
  job.advance(std::ssize(results), static_cast<std::int64_t>(count));
  for (int tries = 0; !round.shards.empty(); ++tries) {
    if (tries > 0) requireUnchanged();
    if (tries == kTries) refuse(round, causes, results.size(), kTries);
    causes = m_runner.run(round, job.part(tries == 0 ? static_cast<double>(round.shards.size()) : 0, count));
    collect();
  }
  m_job.tell({.queue = ""});
  requireUnchanged();
  std::vector<std::vector<ScanOutcome>> outcomes(m_order.scans.size());
  for (auto& [shard, result] : results) {
    for (ScanOutcome& share : deserialised<std::vector<ScanOutcome>>(std::exchange(result, {})))
      outcomes.at(share.scan).push_back(std::move(share));
  }
  return outcomes;
}

void ShardExecutor::refuse(const ShardRound& round, std::map<std::size_t, std::string>& causes, std::size_t finished,
                           int tries) const {
  const std::size_t first = round.shards.front();
  std::vector<std::string> others;
  for (const std::size_t shard : std::span(round.shards).subspan(1)) others.push_back(std::to_string(shard));
  throw Error(
      ErrorKind::Io,
      fmt::format(
          "there is no answer, since shard {} failed {} times{}: {}. {} of {} shards are finished and kept; run it "
          "again to resume",
          first, tries, others.empty() ? "" : ", as did " + joinSome(others), causes[first], finished,
          finished + round.shards.size()),
      m_order.datasets.front().path);
}

}  // namespace tdscope
