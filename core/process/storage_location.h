#pragma once
#include <vector>

#include "core/vocabulary/requests/sharing.h"
#include "core/vocabulary/tensors/layout.h"

namespace tdscope {

/// StorageLocation, and how to get at the same bytes without the address.
struct Traced {
  StorageLocation location;
  std::string readablePath;  ///< For any process of this user. Empty if no file is known to hold the bytes.
  std::uint64_t inode = 0;
};

/// With its first element at offset 0.
[[nodiscard]] Layout layoutOf(const HeldTensor& tensor);

// Both read the kernel's list of this process's mappings once, and no value. They throw Error.

[[nodiscard]] std::vector<Traced> traceTensors(const std::vector<HeldTensor>& tensors);
[[nodiscard]] std::vector<StorageLocation> findStorageLocations(const StorageLocationRequest& request);

}  // namespace tdscope
