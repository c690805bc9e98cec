#pragma once
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// The datasets that a user means by a path.
struct Located {
  std::vector<std::string>
      paths;                ///< Never empty. A path that leads to none is passed on, so that opening it says why.
  std::string leafFile;     ///< Set where the path was one leaf's file.
  bool incomplete = false;  ///< The search of a parent folder stopped at a limit.
};

/// A file of metadata means its folder, a .memmap the dataset that holds it, and any other folder the datasets below
/// it, down to four levels; pickles and gzip files count only where there is nothing else. Blocks.
[[nodiscard]] Located locateDatasets(const std::string& path, const Job& job = {});

/// The key of the leaf that is mapped from `file`; the root's if there is none.
[[nodiscard]] Key keyOfFile(const Dataset& dataset, const std::string& file);

}  // namespace tdscope
