#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/vocabulary/requests/opening.h"
#include "core/vocabulary/selection.h"

namespace tdscope {

/// Values a and b are the same if |a - b| <= absolute + relative * |b|, or both are NaN.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

/// Annotated is of its attributes, and Renamed of the names of its dimensions.
enum class Change : std::uint8_t { Added, Removed, Reshaped, Retyped, Values, Unreadable, Annotated, Renamed };

[[nodiscard]] std::string_view changeWord(Change change);

struct Difference {
  Key key;
  Change change = Change::Values;
  std::string detail;  ///< "[3] to [4]", or why it cannot be read.
  // For Values:
  std::int64_t count = 0;
  double largest = 0;  ///< Of |a - b| where that is a number; NaN if it never is.
  Shape first;
  std::optional<double> relative;  ///< ‖b − a‖ / ‖a‖, for numbers. NaN if a value became, or ceased to be, not finite.
};

/// Its detail, or "3 values, by up to 0.5, first at [7, 0]".
[[nodiscard]] std::string describeDifference(const Difference& difference);

struct Differences {
  std::vector<Difference> list;
  /// A lone array that is only named after its file is compared with the other's one entry, which has this name.
  std::optional<std::string> pairedName;

  /// The key of a difference as the other dataset has it.
  [[nodiscard]] Key otherKey(const Key& key) const { return pairedName && key.size() == 1 ? Key{*pairedName} : key; }
};

/// What changes from this dataset to `other`. A leaf whose dtype differs has its values compared too.
struct DiffRequest {
  using Answer = Differences;

  Handle other;

  Tolerance tolerance;
};

/// A temporary dataset whose one entry is `other` less this dataset at the selection, computed when read.
struct SubtractRequest {
  using Answer = Opened;

  Handle other;
  Selection selection;
};

}  // namespace tdscope
