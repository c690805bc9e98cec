#pragma once
#include <string>

#include "core/base/job.h"
#include "core/formats/hdf5/hdf5_files.h"

namespace tdscope {

/// Of the type, the shape and the content of a dataset that cannot be shown. With `isUndecodable` the content is its
/// chunks as they are stored. Blocks, and throws Error and Cancelled.
[[nodiscard]] std::uint64_t hdf5Checksum(const Hdf5File& file, const std::string& name, bool isUndecodable,
                                         const Job& job);

}  // namespace tdscope
