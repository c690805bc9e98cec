#pragma once
#include "core/dict/dataset.h"

namespace tdscope {

/// A new HDF5 file as h5py would write it, with attributes and with no compression. Call it inside writeStaged().
/// Returns what the format could not hold. Blocks, and throws Error and Cancelled.
[[nodiscard]] std::vector<Unshown> writeHdf5(const TensorDict& dict, const std::string& path, const Job& job);

}  // namespace tdscope
