#pragma once
#include <atomic>
#include <map>
#include <mutex>

#include "core/scan/file_stamps.h"
#include "core/scan/kept_scans.h"

namespace tdscope {

/// A dataset's kept scans in the user's cache, a file for each. It looks at the dataset's files only once a result is
/// to be used or kept, and then once: a change during a scan gives stamps that never come back.
class KeptStore final : public KeptScans {
 public:
  /// With `isPreparing` it finds nothing and keeps all. Touches no disk.
  KeptStore(const Dataset& dataset, bool isPreparing, Job job);
  KeptStore(const KeptStore&) = delete;
  KeptStore& operator=(const KeptStore&) = delete;
  ~KeptStore() override;

  [[nodiscard]] std::optional<std::string> find(const KeptName& name) override;
  [[nodiscard]] bool startKeeping(const KeptName& name, bool isLong) override;
  void keepShortScans() override { m_keepsShortScans = true; }
  void keep(const KeptName& name, const std::string& result) override;

  /// Before a scan whose purpose is to be kept. Throws Error if nothing can be.
  void requireKeepable();
  /// After that scan. Throws Error if any of it is lost, or stale already.
  void requireAllKept();

  // For when no handler runs.
  /// When the oldest of the results that were found was made.
  [[nodiscard]] std::optional<std::int64_t> oldestUsed() const { return m_oldestUsed; }
  void forgetUse() { m_oldestUsed.reset(); }

 private:
  // For these, the caller holds the mutex.
  void locate();
  [[nodiscard]] bool isSettled();
  [[nodiscard]] std::optional<std::string> fullNameOf(const KeptName& name);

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
