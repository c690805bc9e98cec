#pragma once
#include <string>
#include <vector>

#include "core/base/range.h"
#include "core/vocabulary/selection.h"
#include "core/vocabulary/sheet.h"
#include "core/vocabulary/validation.h"

namespace tdscope {

struct TablePage {
  Range rows;  ///< As asked for, less what lies outside a tensor.
  Range columns;
  /// Row by row. A number is the shortest text that reads back as the exact value. A short row ends in empty cells.
  std::vector<std::string> cells;
  std::vector<double> reals;  ///< The same cells as analyses see them; NaN for text, and for an empty cell.

  [[nodiscard]] std::size_t placeOf(std::int64_t row, std::int64_t column) const {
    return static_cast<std::size_t>((row - rows.begin) * columns.size() + column - columns.begin);
  }
  [[nodiscard]] const std::string& at(std::int64_t row, std::int64_t column) const {
    return cells.at(placeOf(row, column));
  }
  [[nodiscard]] bool isValid() const {
    const auto length = [](Range range) { return std::max<std::int64_t>(range.size(), 0); };
    return fillsRectangle(cells.size(), length(rows), length(columns)) && reals.size() == cells.size();
  }
};

/// A rectangle of the selection's table, as Subject describes it.
struct TableRequest {
  using Answer = TablePage;

  Selection selection;
  Range rows;
  Range columns;

  [[nodiscard]] bool isValid() const {
    constexpr std::int64_t kMostTableCells = 4'000'000;
    const std::int64_t height = std::max<std::int64_t>(rows.size(), 1);
    return height <= kMostTableCells && columns.size() <= kMostTableCells / height;
  }
};

inline constexpr std::int64_t kMostSheetCells = 4'000'000;

/// All of that table, with its rows' numbers, and with whole texts.
struct SheetRequest {
  using Answer = Sheet;

  Selection selection;
};

/// Text that a spreadsheet would run as a formula gets an apostrophe before it, if `holdsText`.
[[nodiscard]] std::string tabSeparated(const TablePage& page, bool holdsText);

}  // namespace tdscope
