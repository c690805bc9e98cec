#pragma once
#include <vector>

#include "core/formats/file_tree.h"

namespace tdscope {

using Ancestors = std::vector<FileIdentity>;

/// Keeps a walk through a dataset's folders finite, whatever links they hold.
class FolderGuard {
 public:
  /// Adds the folder to `ancestors`. Throws Error if it is missing, is one of them, or is past a limit.
  void enter(const FileTree& tree, const std::string& folder, Ancestors& ancestors);

 private:
  std::int64_t m_entered = 0;
};

}  // namespace tdscope
