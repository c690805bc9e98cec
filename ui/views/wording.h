#pragma once
#include <QString>

#include "core/vocabulary/results/extremes.h"
#include "core/vocabulary/subject.h"

namespace tdscope::ui {

// Phrases that several views share.

[[nodiscard]] QString numberText(double value, int digits = 6);
/// How many digits tell values from `low` to `high` apart to `resolved` digits of their spread.
[[nodiscard]] int digitsWithin(double low, double high, int resolved);
/// "1 to 4 and NaN"
[[nodiscard]] QString extremesText(const Extremes& cell);
/// What the numbers along the axis are: "row", "step" or "position".
[[nodiscard]] QString rowNoun(const RowAxis& rows);
/// The caption of a plot's axis that runs along the first dimension.
[[nodiscard]] QString rowAxisLabel(const Subject& subject);
/// Its name, or else "axis 2".
[[nodiscard]] QString axisTitle(const Subject& subject, std::size_t axis);
/// "Row 7", "Rows 8 to 15", or "Step 7 (stored at row 31)".
[[nodiscard]] QString rowsText(const RowAxis& rows, Range positions);
/// "value", or the part of a complex one that is shown.
[[nodiscard]] QString valueNoun(const Subject& subject);

}  // namespace tdscope::ui
