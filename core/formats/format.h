#pragma once
#include <string>
#include <string_view>

#include "core/base/file.h"
#include "core/base/job.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// A file or folder that may be a dataset.
struct Candidate {
  std::string path;  ///< Resolved.
  FileStatus status;
};

/// One on-disk layout. A new one is a file that defines such a constant, and a line in open.cpp.
struct Format {
  std::string_view name;
  /// Judges by content, and cheaply.
  bool (*recognises)(const Candidate& candidate);
  /// Fills in the root, and the rows and notes where there are any. Reads metadata only. Throws Error.
  void (*read)(const Candidate& candidate, Dataset& dataset, const Job& job);
};

extern const Format kTorchRlFormat;
extern const Format kMemmapFolderFormat;

}  // namespace tdscope
