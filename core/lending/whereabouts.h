#pragma once
#include <vector>

#include "core/vocabulary/layout.h"
#include "core/vocabulary/requests/lending.h"

namespace tdscope {

/// Whereabouts, and how to get at the same bytes without the address.
struct Traced {
  Whereabouts whereabouts;
  std::string readablePath;  ///< For any process of this user. Empty if no file is known to hold the bytes.
  std::uint64_t inode = 0;
};

/// With its first element at offset 0.
[[nodiscard]] Layout layoutOf(const HeldTensor& tensor);

// Both read the kernel's list of this process's mappings once, and no value. They throw Error.

[[nodiscard]] std::vector<Traced> traceTensors(const std::vector<HeldTensor>& tensors);
[[nodiscard]] std::vector<Whereabouts> findWhereabouts(const WhereaboutsRequest& request);

}  // namespace tdscope
