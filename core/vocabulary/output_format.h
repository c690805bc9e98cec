#pragma once
#include <array>
#include <string_view>

#include "core/base/staged_output.h"

namespace tdscope {

/// A format that is written, as a user chooses it.
struct OutputFormat {
  std::string_view name;                     ///< "HDF5"
  std::array<std::string_view, 2> suffixes;  ///< The usual one first. With none, it is a folder of any other name.
  OutputKind kind = OutputKind::File;
  bool holdsOneLeaf = false;
};

}  // namespace tdscope
