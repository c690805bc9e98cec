#pragma once
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// Opens the dataset at exactly this path, reading its metadata and the few values that docs/formats.md lists. Blocks.
/// Throws Error, saying what was expected, if there is none; a bad entry is a damaged node instead.
[[nodiscard]] DatasetPtr openDataset(const std::string& path, const Job& job = {}, const OpenOptions& options = {});

enum class Likeness : std::uint8_t {
  None,
  Possible,  ///< A pickle or a compressed file, which may hold anything.
  Dataset,
};

/// Whether some format recognises the path.
[[nodiscard]] Likeness likenessOf(const std::string& path);
[[nodiscard]] inline bool isDataset(const std::string& path) { return likenessOf(path) != Likeness::None; }
/// A regular file that no format recognises.
[[nodiscard]] bool isUnknownFile(const std::string& path);

/// A dataset that another process shares, read with these options. Throws Error.
[[nodiscard]] DatasetPtr readShared(const DatasetPtr& shared, const OpenOptions& options);

}  // namespace tdscope
