#pragma once
#include <string_view>

#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/expression/expression.h"
#include "core/vocabulary/requests/find.h"

namespace tdscope {

struct EvaluatedByRow {
  Evaluated result;
  bool isOfTimeline = false;
};

/// Over the filled rows: those of the dataset's timeline if it has one with those keys, or else its own. Throws Error
/// as evaluate() does, and for an expression that does not vary by row.
[[nodiscard]] EvaluatedByRow evaluateByRow(std::string_view expression, const Dataset& dataset);

/// Blocks, and throws Error and Cancelled.
[[nodiscard]] FoundRows findRows(const Dataset& dataset, const FindRequest& request, const Job& job = {});

}  // namespace tdscope
