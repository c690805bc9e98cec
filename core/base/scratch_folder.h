#pragma once
#include <optional>
#include <string>

#include "core/base/file.h"

namespace tdscope {

/// A new folder that is removed with its owner. It is locked while the owner lives, so that one left by a killed
/// process can be told from one in use; making a folder clears such leftovers of the same prefix. One from another
/// machine is cleared once nothing in it has changed for a day.
class ScratchFolder {
 public:
  ScratchFolder(const std::string& parent, const std::string& prefix);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::string& path() const { return m_folder->path(); }

 private:
  std::optional<File> m_folder;
};

}  // namespace tdscope
