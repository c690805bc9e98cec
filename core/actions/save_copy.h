#pragma once
#include <string>

#include "core/actions/plan.h"
#include "core/actions/scope.h"

namespace tdscope {

/// A scope and its values as a new dataset. Streams, and keeps holes.
struct CopyRequest {
  Scope scope;
  std::string destination;    ///< A .tdz or .safetensors file by its extension, else a memmap folder.
  bool plainClasses = false;  ///< Write each tensorclass as a plain dict, which Python loads without the class.
};

// Both block, and throw Error for a request that makes no sense.

[[nodiscard]] Plan planCopy(const Dataset& dataset, const CopyRequest& request, const Job& job = {});
/// Also throws Error if the plan is refused, and Cancelled. The destination is then absent.
[[nodiscard]] Outcome runCopy(const Dataset& dataset, const CopyRequest& request, const Job& job = {});

}  // namespace tdscope
