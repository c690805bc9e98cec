#pragma once
#include <memory>

#include "core/base/file.h"
#include "core/dict/dataset.h"
#include "core/lending/whereabouts.h"

namespace tdscope {

/// All that a loan says of itself.
struct LoanTerms {
  LendRequest tree;
  RowModel rows;
  std::vector<Traced> traced;  ///< One for each entry. Only that of a leaf with no slot has a readable path.
  std::vector<LoanSlot> slots;
  std::int64_t endOfSlots = 0;
};

/// Slots start after the first page. Throws Error if they would not fit in memory.
[[nodiscard]] LoanTerms drawUpLoan(const LendRequest& request);

/// A leaf whose file cannot be opened is damaged. Throws Error if the terms make no tree.
[[nodiscard]] Dataset borrowedDataset(const LoanTerms& terms, File loan);

}  // namespace tdscope
