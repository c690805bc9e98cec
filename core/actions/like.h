#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/actions/plan.h"
#include "core/actions/scope.h"

namespace tdscope {

struct DTypeOverride {
  Key key;  ///< A leaf, or a dict for all the leaves under it. Relative to the scope.
  DType dtype = DType::Float32;
};

/// A new memmap folder of zeros with the structure of a scope. No source value is read.
struct LikeRequest {
  Scope scope;
  std::string destination;
  std::optional<std::int64_t> fromRow;  ///< Take this row of the scope first.
  std::optional<Shape> batchSize;       ///< Replaces the batch size.
  std::vector<DTypeOverride> dtypes;    ///< A later one wins.
  bool reserve = false;                 ///< Take the disk space now, instead of making sparse files.
};

// All of these block, and throw Error for a request that makes no sense.

/// Changes nothing.
[[nodiscard]] Plan planLike(const Dataset& dataset, const LikeRequest& request);
/// Makes the folder. Also throws Error if the plan is refused, and Cancelled; the destination is then absent.
Plan createLike(const Dataset& dataset, const LikeRequest& request, const Job& job = {});
/// The same, and then opens the result and checks each leaf against the kernel.
[[nodiscard]] Outcome runLike(const Dataset& dataset, const LikeRequest& request, const Job& job = {});

}  // namespace tdscope
