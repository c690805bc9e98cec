#pragma once
#include <atomic>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "core/base/function_ref.h"
#include "core/base/job.h"
#include "core/base/range.h"
#include "core/serial/archive.h"

// Several processes share a request's scans by all running its handler. A scan is named by its place in that run. One
// whose result is known returns it at once, and any other throws ScanDeferred, after a shard has done its own parts.
// The handler runs again once the parts are in, until it reaches its end.

namespace tdscope {

/// How a scan falls into parts.
struct ScanCut {
  Ranges stored;                         ///< The positions that have to be read.
  std::vector<std::int64_t> partStarts;  ///< The last is where all end.
  std::int64_t bytesEach = 1;            ///< What reading one position costs.
  bool isInOrder = false;                ///< Reading a part takes reading all before it.

  /// Into parts of `each` stored positions, but for the last.
  [[nodiscard]] static ScanCut evenly(Ranges stored, std::int64_t count, std::int64_t each, std::int64_t bytesEach);

  [[nodiscard]] Range allParts() const { return {0, std::ssize(partStarts) - 1}; }
  [[nodiscard]] Range positionsOf(Range parts) const {
    return {partStarts.at(static_cast<std::size_t>(parts.begin)), partStarts.at(static_cast<std::size_t>(parts.end))};
  }
  [[nodiscard]] Range positionsOf(std::int64_t part) const { return positionsOf({part, part + 1}); }
  [[nodiscard]] double bytesOf(Range parts) const;
};

class ScanDeferred : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "a scan waits for its shards"; }
};

/// One process's part in sharing. Safe on any thread.
class ScanSharing {
 public:
  /// Gives the packed states of some parts. The job advances by their share of the whole scan.
  using RunParts = FunctionRef<std::string(const ScanCut&, Range parts, const Job&)>;
  /// Takes what RunParts gave for each run of parts, in order, and gives the packed result.
  using Merge = FunctionRef<std::string(const std::vector<std::string>&)>;

  virtual ~ScanSharing() = default;

  /// The packed result. Throws ScanDeferred, Error and Cancelled.
  [[nodiscard]] virtual std::string scan(const std::string& name, const ScanCut& cut, RunParts run, Merge merge) = 0;
  /// True if the scans whose names start so cannot finish yet, and none of their parts is this process's.
  [[nodiscard]] virtual bool isLeftToOthers(const std::string& /*prefix*/) const { return false; }
  /// Whether other processes make the same run. None may then skip a scan for what only it has cached.
  [[nodiscard]] virtual bool isReplayed() const { return true; }
  /// Whether the handler's answer is used, and so its output is to be written.
  [[nodiscard]] virtual bool isAnswering() const { return true; }
};

/// Numbers the scans that follow each other in one line of work.
class ScanScope {
 public:
  explicit ScanScope(ScanSharing& sharing, std::string prefix = {}) : m_sharing(sharing), m_prefix(std::move(prefix)) {}

  [[nodiscard]] ScanSharing& sharing() const { return m_sharing; }
  /// The same job, whose scans this names and shares. It must not outlive this.
  [[nodiscard]] Job applyTo(const Job& job);
  [[nodiscard]] std::string nextName() { return m_prefix + std::to_string(m_count++) + "."; }

 private:
  ScanSharing& m_sharing;
  std::string m_prefix;
  std::size_t m_count = 0;
};

[[nodiscard]] bool isReplayed(const Job& job);

/// Lines of work that do not need each other's results, so that their scans go to the shards together. Any that run on
/// several threads at once must be branches, or their scans' names would depend on who came first.
class ScanBranches {
 public:
  explicit ScanBranches(const Job& job);

  /// `work` gets `share`, which is a part of the job. It ends early if one of its scans is deferred.
  void run(std::size_t number, const Job& share, FunctionRef<void(const Job&)> work);
  /// The same, for branches that start in turn.
  void run(const Job& share, FunctionRef<void(const Job&)> work) { run(m_count++, share, work); }
  [[nodiscard]] bool haveAllEnded() const { return !m_isDeferred; }
  /// Call before using what they found. Throws ScanDeferred.
  void finish() const;

 private:
  std::string m_prefix;
  std::size_t m_count = 0;
  std::atomic<bool> m_isDeferred{false};
};

/// A scan that can be shared. `run(cut, parts, job)` gives the states of some parts, at least one, in order. Where
/// `merge(total, later)` rounds, that must be one for each part. The cut that it gets may be another process's.
template <typename State, typename Run, typename Merge>
[[nodiscard]] State sharedScan(const ScanCut& cut, const Job& job, const Run& run, const Merge& merge) {
  std::optional<State> total;
  const auto take = [&](std::vector<State> states) {
    for (State& state : states) total ? void(merge(*total, std::move(state))) : void(total = std::move(state));
  };
  ScanScope* scope = job.scans().scope;
  if (scope == nullptr) {
    take(run(cut, cut.allParts(), job));
    return std::move(*total);
  }
  const auto runPacked = [&](const ScanCut& agreed, Range parts, const Job& own) {
    return serialised(run(agreed, parts, own));
  };
  const auto mergePacked = [&](const std::vector<std::string>& runs) {
    for (const std::string& states : runs) take(deserialised<std::vector<State>>(states));
    return serialised(total.value());
  };
  return deserialised<State>(scope->sharing().scan(scope->nextName(), cut, runPacked, mergePacked));
}

/// The same for a scan that lists items. `run` gives those of its parts, and the lists are joined.
template <typename Item, typename Run>
[[nodiscard]] std::vector<Item> sharedList(const ScanCut& cut, const Job& job, const Run& run) {
  using List = std::vector<Item>;
  const auto runOnce = [&](const ScanCut& agreed, Range parts, const Job& own) {
    std::vector<List> lists;
    lists.push_back(run(agreed, parts, own));
    return lists;
  };
  return sharedScan<List>(
      cut, job, runOnce, [](List& total, const List& later) { total.insert(total.end(), later.begin(), later.end()); });
}

}  // namespace tdscope
