#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/file.h"
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/dict/walk.h"

namespace tdscope {

/// Notices if another program writes a dataset while it is copied, which leaves the copy with parts of two states.
class SourceWatch {
 public:
  /// Call just before copying `copied`, which are made of `source`. That must outlive the watch. Blocks, and throws
  /// Cancelled.
  SourceWatch(const Dataset& source, std::vector<Leaf> copied, const Job& job);

  /// Whether a file was written after the dataset was opened, so that its length, for one, may be out of date.
  [[nodiscard]] std::optional<Loss> changeSinceOpening() const;
  /// Call once the copy is made. Blocks, and never throws Error.
  [[nodiscard]] std::optional<Loss> change() const;

 private:
  [[nodiscard]] std::optional<std::string> findChange() const;

  const Dataset& m_source;
  std::vector<Leaf> m_leaves;
  std::map<std::string, FileStatus> m_files;
  std::vector<std::uint64_t> m_checksums;  // empty where the files' times can be trusted
};

}  // namespace tdscope
