#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/io/file_tree.h"

namespace tdscope {

[[nodiscard]] bool hasLeafFiles(const FileTree& tree, const std::string& folder);

/// A whole file as `form` says: "DTYPE" or "DTYPE:SHAPE", where one size may be -1. Touches no disk. Throws Error.
[[nodiscard]] Tensor readAs(const SourcePtr& file, std::string_view form);

/// The key of a lone file of bare values, which is its stem.
[[nodiscard]] Key rawKeyOf(const std::string& path);

/// Reads such a file as `dataset.options` says. Throws Error.
void readRawFile(const SourcePtr& file, Dataset& dataset);

/// Lists the .memmap files of a folder whose metadata is lost. Each is bytes, unless `dataset.options` says how to read
/// it. Throws Error for such an option that does not fit its file.
void readRawFolder(const FileTree& tree, const std::string& folder, Dataset& dataset, const Job& job);

}  // namespace tdscope
