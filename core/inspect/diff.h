#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/dict/tensor_dict.h"

namespace tdscope {

/// Values a and b are the same if |a - b| <= absolute + relative * |b|, or both are NaN.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

enum class Change : std::uint8_t { Added, Removed, Reshaped, Retyped, Values, Unreadable };
[[nodiscard]] std::string_view changeWord(Change change);

struct Difference {
  Key key;
  Change change = Change::Values;
  std::string detail;  ///< "[3] to [4]", or why it cannot be read.
  // For Values:
  std::int64_t count = 0;
  double largest = 0;  ///< Of |a - b| where that is a number; NaN if it never is.
  Shape first;
};

/// Its detail, or "3 values, by up to 0.5, first at [7, 0]".
[[nodiscard]] std::string describeDifference(const Difference& difference);

/// A temporary dataset whose one entry is `after` less `before` at the selection, computed when read. Touches no disk.
/// Throws Error unless both have values of one shape there.
[[nodiscard]] Dataset subtractDatasets(const Dataset& before, const Dataset& after, const Selection& selection);

/// What changes from `before` to `after`. A leaf whose dtype differs has its values compared too. Blocks, and throws
/// Cancelled.
[[nodiscard]] std::vector<Difference> diffNodes(const Node& before, const Node& after, Tolerance tolerance,
                                                const Job& job = {});
/// The same for whole datasets. A lone array that is only named after its file is compared with the other's one entry.
[[nodiscard]] std::vector<Difference> diffDatasets(const Dataset& before, const Dataset& after, bool filledOnly,
                                                   Tolerance tolerance, const Job& job = {});
/// `key`, a key of `dataset`, as `other` has it in such a comparison.
[[nodiscard]] Key counterpartOf(const Key& key, const Dataset& dataset, const Dataset& other);

}  // namespace tdscope
