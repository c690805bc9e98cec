#pragma once
#include <string>
#include <vector>

#include "core/dict/dataset.h"

namespace tdscope {

/// What lies in a dataset's memmap folder and is no part of the dataset, by path.
struct StrayFiles {
  std::vector<std::string> leaves;  ///< Files of values that the metadata does not list.
  std::vector<std::string> others;  ///< Those of no kind that tensordict writes. Hidden ones are left out.
};

/// Blocks. It passes over what cannot be listed.
[[nodiscard]] StrayFiles findStrayFiles(const Dataset& dataset);

}  // namespace tdscope
