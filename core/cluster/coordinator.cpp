#include "core/cluster/coordinator.h"

#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>
#include <mutex>
#include <random>

#include "core/base/text.h"
#include "core/cluster/build_name.h"
#include "core/cluster/shard_order.h"
#include "core/remote/connections.h"
#include "core/scan/file_stamps.h"
#include "core/scan/scan_cache.h"
#include "core/scan/sealed_file.h"
#include "core/serial/archive.h"
#include "core/service/handlers/request_kind.h"
#include "core/vocabulary/requests/diff.h"
#include "core/vocabulary/requests/exports.h"

namespace tdscope {
namespace {

/// What is known of a request's scans, from one run of its handler to the next.
class ScanLedger final : public ScanSharing {
 public:
  explicit ScanLedger(Job job) : m_job(std::move(job)) {}

  std::string scan(const std::string& name, const ScanCut& cut, RunParts run, Merge merge) override {
    std::unique_lock lock(m_mutex);
    if (const auto known = m_known.find(name); known != m_known.end()) return known->second.result();
    auto arrived = m_arrived.extract(name);
    if (!arrived) {
      m_wanted.emplace(name, cut);
      throw ScanDeferred();
    }
    lock.unlock();
    ScanOutcome outcome{name};
    try {
      std::vector<std::string> runs;
      for (const ScanOutcome& share : arrived.mapped()) runs.push_back(share.result());
      if (runs.empty()) runs.push_back(run(cut, cut.allParts(), m_job));
      outcome.bytes = merge(runs);
    } catch (const Error& error) {
      outcome = ScanOutcome::ofFault(name, error);
    }
    lock.lock();
    return m_known.emplace(name, std::move(outcome)).first->second.result();
  }

  // The rest are for when no handler runs.

  [[nodiscard]] bool wantsAny() const { return !m_wanted.empty(); }

  /// Moves the scans that are wanted into the order.
  void fillIn(ShardOrder& order) {
    order.known.clear();
    order.wanted.clear();
    for (const auto& [name, outcome] : m_known) order.known.push_back(outcome);
    for (auto& [name, cut] : std::exchange(m_wanted, {})) order.wanted.push_back({name, std::move(cut)});
  }

  /// In order of the shards.
  void take(ScanOutcome share) { m_arrived[share.name].push_back(std::move(share)); }
  void runHere(const std::string& name) { m_arrived[name].clear(); }

 private:
  Job m_job;
  std::mutex m_mutex;
  std::map<std::string, ScanOutcome> m_known;
  std::map<std::string, std::vector<ScanOutcome>> m_arrived;
  std::map<std::string, ScanCut> m_wanted;
};

class UncountedHandles final : public HandleTable {
 public:
  void noteSent(const Handle& /*handle*/) override {}
  Handle received(std::uint64_t /*id*/) override { throw Handle::notHeld(); }
};

/// Less what differs from one try to the next, so that the next can resume.
std::string requestForShards(std::any request) {
  if (auto* diff = std::any_cast<DiffRequest>(&request)) diff->other = Handle(1, std::make_shared<const int>());
  if (auto* report = std::any_cast<ReportRequest>(&request)) *report = {};
  UncountedHandles handles;
  ArchiveWriter writer(&handles);
  requestKinds()[kindNumberOf(request)].request.write(writer, request);
  return writer.finish();
}

class SharedRequest {
 public:
  SharedRequest(const Question& question, ShardRunner& runner, const Job& job)
      : m_question(question),
        m_runner(runner),
        m_job(job),
        m_ledger(job.part(0, 1)),
        m_order{buildName(), kindNumberOf(question.request), requestForShards(question.request)} {
    watch(question.about.held<Dataset>());
    if (const auto* diff = std::any_cast<DiffRequest>(&question.request)) watch(diff->other.held<Dataset>());
  }

  std::any answer() {
    // How many rounds there will be is not known, but the first is nearly always the longest.
    for (double left = 1;; left /= 5) {
      std::optional<std::any> found = runHandler();
      if (found) {
        requireUnchanged();
        std::error_code ignored;  // what is left is trimmed in time
        if (m_folder) std::filesystem::remove_all(m_folder->path(), ignored);
        return std::move(*found);
      }
      m_ledger.fillIn(m_order);
      double bytes = 0;
      for (const WantedScan& scan : m_order.wanted) bytes += scan.cut.bytesOf(scan.cut.allParts());
      if (m_folder && bytes < static_cast<double>(m_runner.leastBytes())) {
        for (const WantedScan& scan : m_order.wanted) m_ledger.runHere(scan.name);
      } else {
        runRound(m_job.part(left * 4 / 5, 1));
      }
    }
  }

 private:
  struct Watched {
    const Dataset* dataset;
    FileStamps stamps;
  };

  void watch(const Dataset& dataset) {
    if (!isOnDisk(dataset))
      throw Error(ErrorKind::Argument, "only a whole dataset on disk can be scanned in shards", dataset.name);
    const FileStamps& stamps = m_watched.emplace_back(Watched{&dataset, {dataset, m_job}}).stamps;
    if (const auto file = stamps.changedSinceOpening())
      throw Error(ErrorKind::Io, "has changed since it was opened, so shards would read other data; open it again",
                  *file);
    stamps.flush(true, m_job);
    m_order.datasets.push_back({dataset.path, dataset.options, stamps.sharedDigest()});
  }

  void requireUnchanged() const {
    for (const auto& [dataset, stamps] : m_watched) {
      if (const auto file = FileStamps(*dataset, m_job).changedSince(stamps))
        throw Error(ErrorKind::Io, "changed while it was scanned, so the shards do not belong together", *file);
    }
  }

  /// Empty if scans are wanted. What it returned or threw then rests on too little.
  std::optional<std::any> runHandler() {
    ScanScope scope(m_ledger);
    try {
      std::any found = requestKinds()[m_order.kind].handle(m_question, scope.applyTo(m_job.part(0, 1)), {});
      if (!m_ledger.wantsAny()) return found;
    } catch (const ScanDeferred&) {
      if (!m_ledger.wantsAny()) throw;
    } catch (const Error&) {
      if (!m_ledger.wantsAny()) throw;
    }
    return std::nullopt;
  }

  /// The same request of the same files gets the same folder, unless another process is using that.
  void claimFolder() {
    const std::string& path = m_order.datasets.front().path;
    std::string name = digestOf(serialised(m_order.build, m_order.kind, m_order.request, m_order.datasets));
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

  void runRound(const Job& job) {
    constexpr int kTries = 3;
    if (!m_folder) claimFolder();
    ShardRound round{.shards = shareOut(m_order.wanted, m_job.scans().options.shards)};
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
    for (auto& [shard, result] : results) {
      for (ScanOutcome& share : deserialised<std::vector<ScanOutcome>>(std::exchange(result, {})))
        m_ledger.take(std::move(share));
    }
  }

  [[noreturn]] void refuse(const ShardRound& round, std::map<std::size_t, std::string>& causes, std::size_t finished,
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

  const Question& m_question;
  ShardRunner& m_runner;
  const Job& m_job;
  ScanLedger m_ledger;
  ShardOrder m_order;
  std::vector<Watched> m_watched;
  std::optional<File> m_folder;
};

}  // namespace

std::any answerInShards(const Question& question, ShardRunner& runner, const Job& job) {
  return SharedRequest(question, runner, job).answer();
}

}  // namespace tdscope
