#pragma once
#include "core/base/error.h"
#include "core/base/job.h"
#include "core/tensor/tensor.h"
#include "core/vocabulary/handover.h"

namespace tdscope {

/// As v1::Tensor::toDLPack() says. Blocks, and throws Error and Cancelled.
[[nodiscard]] Handover handOverValues(const Tensor& tensor, Copying copying, const Job& job = {});

/// Memory in C order, for the caller to fill. Throws Error if there is no room.
[[nodiscard]] Handover blankHandover(DType dtype, const Shape& shape);

// Why DLPack cannot describe a view where it lies, as "it is ..."; empty if it can. The second is for one in a file.
[[nodiscard]] std::string obstacleInLayout(const Tensor& tensor);
[[nodiscard]] std::string obstacleToMapping(const Tensor& tensor);
[[nodiscard]] Error refusalToCopy(const std::string& obstacle, const Tensor& tensor);
/// For a view with no obstacle, whose first element is at `first`.
[[nodiscard]] Handover describedAs(const Tensor& tensor, std::shared_ptr<void> first, bool isCopy);

}  // namespace tdscope
