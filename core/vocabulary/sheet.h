#pragma once
#include <string>
#include <vector>

#include "core/serial/json.h"

namespace tdscope {

/// A table to take away. A cell is null, a truth, a number, a text or a list. Numbers are written with every digit.
struct Sheet {
  using Row = std::vector<Json>;

  std::vector<std::string> titles;
  std::vector<Row> rows;

  // In these two, a cell is one line, and a text that a spreadsheet would run as a formula gets an apostrophe before
  // it.
  [[nodiscard]] std::string asCsv() const;
  [[nodiscard]] std::string asTabSeparated() const;
  /// A list with an object for each row.
  [[nodiscard]] std::string asJson() const;

  /// With its rows in this order.
  [[nodiscard]] Sheet reordered(const std::vector<std::size_t>& order) &&;
};

/// One line of Sheet::asCsv(), for a table too long to hold.
[[nodiscard]] std::string csvLine(const Sheet::Row& row);

}  // namespace tdscope
