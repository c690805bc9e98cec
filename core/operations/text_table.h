#pragma once
#include <deque>
#include <string>
#include <vector>

#include "core/base/function_ref.h"

namespace tdscope {

/// Columns lined up for a terminal. Every cell is made printable.
class TextTable {
 public:
  /// `alignment` has an 'l' or an 'r' for each column.
  TextTable(std::string alignment, const std::vector<std::string>& header);

  /// The last cell of a short row runs on over the remaining columns.
  void addRow(const std::vector<std::string>& cells);
  /// Calls `addRowsOf` on all cores, with each number below `count` and a table to add to. The rows keep that order.
  void addInParallel(std::size_t count, FunctionRef<void(std::size_t, TextTable&)> addRowsOf);
  [[nodiscard]] std::string render() const;

  /// For a table too long to hold: give every row to widenFor(), print render(), and then each row's line().
  void widenFor(const std::vector<std::string>& cells);
  [[nodiscard]] std::string line(const std::vector<std::string>& cells) const;

 private:
  struct Cell {
    std::size_t byteSize = 0;
    std::size_t width = 0;
    bool endsRow = false;
  };

  void appendCell(std::string& text, std::string_view content, const Cell& cell, std::size_t column) const;

  std::string m_alignment;
  std::vector<std::size_t> m_widths;
  std::string m_text;  // of all cells, end to end
  std::deque<Cell> m_cells;
};

}  // namespace tdscope
