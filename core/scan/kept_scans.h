#pragma once
#include <atomic>
#include <map>
#include <mutex>

#include "core/scan/file_stamps.h"
#include "core/scan/scan.h"

namespace tdscope {

/// What a cached result is of. It means the same in every process.
struct ResultKey {
  ScanOrigin origin;
  std::string scan;  ///< As scanKeyOf() gives it.
};

/// A dataset's kept scans in the user's cache, a file for each, for the length of a request. It looks at the dataset's
/// files only once a result is to be used or kept, and then once: a change during a scan gives stamps that never come
/// back. Safe on any thread.
///
/// A result is stored as serialised() gives it. So a change to such a struct, or to what a scan finds, needs a new
/// kKeptFormat.
class KeptScans {
 public:
  /// With `isPreparing` it finds nothing and keeps all. Touches no disk.
  KeptScans(const Dataset& dataset, bool isPreparing, Job job);
  KeptScans(const KeptScans&) = delete;
  KeptScans& operator=(const KeptScans&) = delete;
  ~KeptScans();

  // None of these throws Error: a scan that cannot be kept, or found, is only made again.

  /// False if find() would find nothing.
  [[nodiscard]] bool hasAny();
  /// Empty unless the dataset's files are as they were before it was scanned.
  [[nodiscard]] std::optional<std::string> find(const ResultKey& name);
  /// Call before the scan. False if its result could go stale unnoticed, or is not worth keeping.
  [[nodiscard]] bool startKeeping(const ResultKey& name);
  /// For a request that is long in all, though each of its scans may be short.
  void keepShortScans() { m_keepsShortScans = true; }
  void keep(const ResultKey& name, const std::string& result);

  /// Before a scan whose purpose is to be kept. Throws Error if nothing can be.
  void requireKeepable();
  /// After that scan. Throws Error if any of it is lost, or stale already.
  void requireAllKept();

  /// When the oldest of the results that were found was made. For when no scan runs.
  [[nodiscard]] std::optional<std::int64_t> oldestUsed() const { return m_oldestUsed; }

 private:
  // For these, the caller holds the mutex.
  void locate();
  [[nodiscard]] bool isSettled();
  [[nodiscard]] std::optional<std::string> fullNameOf(const ResultKey& name);

  const Dataset& m_dataset;
  bool m_isPreparing;
  Job m_job;
  std::atomic<bool> m_keepsShortScans;
  std::mutex m_mutex;
  std::optional<std::string> m_folder;  // empty text if there can be none
  bool m_hadFolder = false;
  std::optional<FileStamps> m_stamps;
  std::string m_digest;  // empty unless the files are settled
  std::optional<Error> m_obstacle;
  std::optional<std::map<std::uint64_t, Key>> m_keysBySource;
  std::map<std::string, std::int64_t> m_written;  // each file's size
  std::optional<std::int64_t> m_oldestUsed;
};

}  // namespace tdscope
