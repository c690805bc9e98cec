#pragma once
#include "core/formats/zarr/zarr_array.h"
#include "core/io/file_tree.h"

namespace tdscope {

/// The values of the array in `folder`. One plain chunk is mapped. Only strings are read now. Throws Error and
/// Cancelled.
[[nodiscard]] Node readZarrValues(std::shared_ptr<const FileTree> tree, std::string folder, ZarrArray array,
                                  const Job& job);

}  // namespace tdscope
