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
  SourcePtr content;  ///< Of a regular file; else null.
  std::string head;   ///< Its first bytes.
};

/// One on-disk layout. A new one is a file that defines such a constant, and a line in open.cpp.
struct Format {
  std::string_view name;
  /// Judges by content, and cheaply. May throw Error for a file that is of this format but broken.
  bool (*recognises)(const Candidate& candidate);
  /// Fills in the root and, where it knows more, the rows, notes and format. Reads metadata only. Throws Error.
  void (*read)(const Candidate& candidate, Dataset& dataset, const Job& job);
};

extern const Format kFolderFormat;
extern const Format kZipFormat;
extern const Format kNpyFormat;
extern const Format kHdf5Format;
extern const Format kSafetensorsFormat;
extern const Format kSafetensorsShardsFormat;
extern const Format kConsolidatedFormat;

}  // namespace tdscope
