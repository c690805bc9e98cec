#pragma once
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// Opens the dataset at exactly this path, reading its metadata and the few values that docs/formats.md lists. Blocks.
/// Throws Error, saying what was expected, if there is none; a bad entry is a damaged node instead.
[[nodiscard]] DatasetPtr openDataset(const std::string& path, const Job& job = {}, const OpenOptions& options = {});

/// True if some format recognises the path.
[[nodiscard]] bool isDataset(const std::string& path);

/// A dataset that another process has lent, read with these options. Throws Error.
[[nodiscard]] DatasetPtr readLent(const DatasetPtr& lent, const OpenOptions& options);

}  // namespace tdscope
