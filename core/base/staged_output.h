#pragma once
#include <cstdint>
#include <functional>
#include <string>

#include "core/base/job.h"
#include "core/base/output_file.h"

namespace tdscope {

enum class OutputKind : std::uint8_t { Folder, File };

/// Where a new file or folder goes.
struct Destination {
  std::string path;
  OutputKind kind = OutputKind::Folder;
  std::string source;        ///< The dataset being read, which the output must stay out of. May be empty.
  bool replaceFile = false;  ///< The user agreed to replace an existing file. A folder is never replaced.
};

/// Throws Error if writing there would lose data or change the source.
void checkDestination(const Destination& destination);

/// Has `write` make the output at a temporary path with writeNewFile(), flushes it, and renames it into place. After an
/// exception, a kill or a power cut the destination is whole or as it was.
void writeStaged(const Destination& destination, const Job& job, const std::function<void(const std::string&)>& write);

}  // namespace tdscope
