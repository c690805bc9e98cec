#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/base/file.h"
#include "core/base/job.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// Whether opening its path again gives the same dataset, as long as its files stay the same.
[[nodiscard]] inline bool isOnDisk(const Dataset& dataset) {
  return !dataset.path.empty() && !dataset.isTemporary && !dataset.shared && dataset.openedNanoseconds > 0;
}

/// The sizes and times of all of a dataset's files, by which a later look tells that one has changed.
///
/// A write through a mapping moves a file's time only if it dirties a clean page. The kernel cleans pages within about
/// half a minute, and on tmpfs never. So stamps cover later writes only once flush() has cleaned them all.
class FileStamps {
 public:
  /// Blocks, and throws Cancelled. A log in the dataset's folder does not count.
  FileStamps(const Dataset& dataset, const Job& job);

  /// Writes back the files' dirty pages, which changes none of their content. Blocks, and throws Cancelled.
  void flush(bool onlyRecent, const Job& job) const;

  /// Of what every machine that mounts the files sees alike.
  [[nodiscard]] std::string sharedDigest() const;
  /// Of their identities too.
  [[nodiscard]] std::string ownDigest() const;

  // Each of these names one such file, if there is any.
  [[nodiscard]] std::optional<std::string> changedSince(const FileStamps& earlier) const;
  [[nodiscard]] std::optional<std::string> changedSinceOpening() const;
  /// One whose file system could hide a write from its stamp, and why.
  [[nodiscard]] std::optional<std::pair<std::string, std::string>> hidingWrites() const;
  /// Throws Error unless a result may be kept under these stamps.
  void requireSettled() const;

 private:
  struct Stamp {
    std::string path;
    FileStatus status;

    [[nodiscard]] std::string shared() const;
  };

  std::vector<Stamp> m_stamps;
  std::int64_t m_openedNanoseconds;
};

}  // namespace tdscope
