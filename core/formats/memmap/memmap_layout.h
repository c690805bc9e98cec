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
  bool isMetadata = false;        ///< Written even where the leaves' values are not.
  std::string linkTo;             ///< If set, a file that holds the content already, and gets a second name.
  std::int64_t paddingBytes = 0;  ///< Zeros after the content, in a folder.
};

struct LaidOutFolder {
  std::string path;  ///< Relative; "" is the top.
  std::vector<LaidOutFile> files;
};

/// A dict as the files of today's memmap folder, before anything is written.
struct MemmapLayout {
  std::vector<LaidOutFolder> folders;  ///< Parents first.
  Losses losses;
  std::vector<Key> encodedKeys;  ///< Those whose files tensordict before 0.14 does not find.
};

enum class FileNames : std::uint8_t {
  RawWherePossible,  ///< What the most releases of tensordict can load.
  Encoded,           ///< As tensordict 0.14 writes, for an archive, which no earlier release loads.
};

/// Touches no disk. Throws Error for a key that the format cannot hold.
[[nodiscard]] MemmapLayout layOutMemmap(const TensorDict& dict, const RowModel& rows = {},
                                        FileNames names = FileNames::RawWherePossible);

}  // namespace tdscope
