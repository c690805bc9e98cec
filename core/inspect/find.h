#pragma once
#include <string_view>

#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/expression/expression.h"
#include "core/vocabulary/requests/find.h"

namespace tdscope {

/// Over the filled rows. Throws Error as evaluate() does, and for an expression that does not vary by row.
[[nodiscard]] Evaluated evaluateByRow(std::string_view expression, const Dataset& dataset);

/// Blocks, and throws Error and Cancelled.
[[nodiscard]] FoundRows findRows(const Dataset& dataset, const FindRequest& request, const Job& job = {});

}  // namespace tdscope
