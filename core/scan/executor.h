#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/function_ref.h"
#include "core/scan/scan.h"
#include "core/tensor/reading/scan_cut.h"

namespace tdscope {

class ScanTask;
using ScanTasks = std::vector<std::unique_ptr<ScanTask>>;

/// A scan with its types erased, and what is to be done with its result.
class ScanTask {
 public:
  /// What runScanParts() gave for each run of its parts, in order. Throws what went wrong in one.
  using ShardStates = FunctionRef<std::vector<std::string>()>;

  virtual ~ScanTask() = default;

  /// As scanKeyOf() gives it.
  [[nodiscard]] virtual std::string key() const = 0;
  /// About how much it reads, without touching a disk.
  [[nodiscard]] virtual std::int64_t byteSize() = 0;
  /// Empty if no part needs to run: the result is cached, or planning fails, which finish() then reports.
  [[nodiscard]] virtual std::optional<ScanCut> cut() = 0;
  /// Runs it here, unless shards have, and hands on its result. Returns the scans that were added in turn.
  [[nodiscard]] virtual ScanTasks finish(const std::optional<ShardStates>& states = std::nullopt) = 0;
};

/// Decides where scans run. None changes a result.
class ScanExecutor {
 public:
  virtual ~ScanExecutor() = default;

  /// Blocks until they have finished, and so have all that follow from them. Throws Error and Cancelled.
  virtual void run(ScanTasks tasks) = 0;
};

/// On this machine's cores, as forEachBySize() does. What follows from a scan runs next, while its values may still be
/// in the page cache.
void runOnThreads(ScanTasks tasks);

/// A shard's work: the states of some parts of the scan with this key. Throws Error and Cancelled.
[[nodiscard]] std::string runScanParts(std::string_view key, ScanContext& context, const ScanCut& cut, Range parts,
                                       const Job& job);

/// Makes a type of scan known to runScanParts(). Scans::add() sees to that, before main() starts.
bool registerScanType(std::string_view name, decltype(&runScanParts) run);

}  // namespace tdscope
