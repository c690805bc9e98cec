// One shard's side of a shared request.

#include <mutex>

#include "core/cluster/build_name.h"
#include "core/cluster/shard_order.h"
#include "core/cluster/shards.h"
#include "core/open/open.h"
#include "core/remote/connections.h"
#include "core/scan/file_stamps.h"
#include "core/scan/sealed_file.h"
#include "core/serial/archive.h"
#include "core/service/handlers/request_kind.h"

namespace tdscope {
namespace {

class ShardWork final : public ScanSharing {
 public:
  ShardWork(const ShardOrder& order, std::size_t shard, Job job) : m_order(order), m_job(std::move(job)) {
    for (const WantedScan& scan : order.wanted) {
      const auto share = std::ranges::find(scan.shares, shard, &WantedScan::Share::shard);
      if (share == scan.shares.end()) continue;
      m_own.push_back({scan.name, &scan.cut, share->parts});
      m_bytes += scan.cut.bytesOf(share->parts);
    }
  }

  std::string scan(const std::string& name, const ScanCut& /*cut*/, RunParts run, Merge /*merge*/) override {
    if (const auto known = firstFrom(m_order.known, name); known != m_order.known.end() && known->name == name)
      return known->result();
    const auto own = firstFrom(m_own, name);
    if (own == m_own.end() || own->name != name) throw ScanDeferred();
    ScanOutcome outcome{name};
    try {
      outcome.bytes = run(*own->cut, own->parts, m_job.part(own->cut->bytesOf(own->cut->allParts()), m_bytes));
    } catch (const Error& error) {
      outcome = ScanOutcome::ofFault(name, error);
    }
    const std::lock_guard lock(m_mutex);
    m_done.push_back(std::move(outcome));
    throw ScanDeferred();
  }

  [[nodiscard]] bool isLeftToOthers(const std::string& prefix) const override {
    const auto hasAny = [&](const auto& scans) {
      const auto first = firstFrom(scans, prefix);
      return first != scans.end() && first->name.starts_with(prefix);
    };
    return hasAny(m_order.wanted) && !hasAny(m_own);
  }

  [[nodiscard]] bool isAnswering() const override { return false; }
  [[nodiscard]] bool hasReachedAll() const { return m_done.size() == m_own.size(); }

  /// Throws Error if a part was not read, for a reason that another node or a later try may not meet.
  [[nodiscard]] std::string finish(const std::string& path) {
    for (const ScanOutcome& outcome : m_done) {
      if (outcome.fault && outcome.fault->kind == ErrorKind::Io) (void)outcome.result();
    }
    if (!hasReachedAll()) throw Error(ErrorKind::Io, "some of its leaves cannot be opened on this machine", path);
    return serialised(m_done);
  }

 private:
  struct OwnParts {
    std::string name;
    const ScanCut* cut;
    Range parts;
  };

  template <typename Named>
  static typename std::vector<Named>::const_iterator firstFrom(const std::vector<Named>& sorted,
                                                               const std::string& name) {
    return std::ranges::lower_bound(sorted, name, {}, &Named::name);
  }

  const ShardOrder& m_order;
  Job m_job;
  std::vector<OwnParts> m_own;
  double m_bytes = 0;
  std::mutex m_mutex;
  std::vector<ScanOutcome> m_done;
};

class OneHandle final : public HandleTable {
 public:
  explicit OneHandle(Handle handle) : m_handle(std::move(handle)) {}
  void noteSent(const Handle& /*handle*/) override {}
  Handle received(std::uint64_t /*id*/) override { return m_handle; }

 private:
  Handle m_handle;
};

void requireAsOrdered(const Dataset& dataset, const DatasetRecipe& recipe, const Job& job) {
  if (FileStamps(dataset, job).sharedDigest() != recipe.stamps)
    throw Error(ErrorKind::Io, "its files' sizes or times are not those with which the scan began", dataset.path);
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

  const RequestKind& kind = requestKinds()[ordered.kind];
  OneHandle other{Handle(datasets.back())};
  ArchiveReader reader(ordered.request, &other);
  ShardWork work(ordered, shard, job);
  ScanScope scope(work);
  try {
    (void)kind.handle({Handle(datasets.front()), kind.request.read(reader)}, quiet.with({.scope = &scope}), {});
  } catch (const ScanDeferred&) {  // NOLINT(bugprone-empty-catch): every shard's run ends so
  } catch (const Error&) {
    if (!work.hasReachedAll()) throw;
  }
  for (std::size_t i = 0; i < datasets.size(); ++i) requireAsOrdered(*datasets[i], ordered.datasets[i], job);
  return work.finish(datasets.front()->path);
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
