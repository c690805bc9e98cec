#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/dict/dataset.h"

namespace tdscope {

/// One file of a memmap folder.
struct LaidOutFile {
  std::string name;
  Tensor content;
  bool isMetadata = false;  ///< Written even where the leaves' values are not.
  std::string linkTo;       ///< If set, a file that holds the content already, and gets a second name.
};

struct LaidOutFolder {
  std::string path;  ///< Relative; "" is the top.
  std::vector<LaidOutFile> files;
};

/// A dict as the files of today's memmap folder, before anything is written.
struct MemmapLayout {
  std::vector<LaidOutFolder> folders;  ///< Parents first.
  std::vector<std::string> omissions;  ///< One sentence for each entry that cannot be written.
};

/// Touches no disk. Throws Error for a key that the format cannot hold.
[[nodiscard]] MemmapLayout layOutMemmap(const TensorDict& dict, const RowModel& rows = {});

}  // namespace tdscope
