#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/diff.h"

namespace tdscope {

/// A temporary dataset whose one entry is `after` less `before` at the selection, computed when read. Touches no disk.
/// Throws Error unless both have values of one shape there.
[[nodiscard]] Dataset subtractDatasets(const Dataset& before, const Dataset& after, const Selection& selection);

/// What changes from `before` to `after`. A leaf whose dtype differs has its values compared too. A lone array that is
/// only named after its file is compared with the other's one entry. Blocks, and throws Cancelled.
[[nodiscard]] std::vector<Difference> diffDatasets(const Dataset& before, const Dataset& after, Tolerance tolerance,
                                                   const Job& job = {});
/// `key`, a key of `dataset`, as `other` has it in such a comparison.
[[nodiscard]] Key counterpartOf(const Key& key, const Dataset& dataset, const Dataset& other);

}  // namespace tdscope
