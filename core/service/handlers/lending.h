#pragma once
#include "core/vocabulary/requests/lending.h"

namespace tdscope {

[[nodiscard]] Loan lendTree(const LendRequest& request);
[[nodiscard]] Opened openLoan(const OpenLoanRequest& request);

}  // namespace tdscope
