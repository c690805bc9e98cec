#pragma once
#include <deque>
#include <string>
#include <vector>

namespace tdscope::cli {

/// Columns lined up for a terminal. Every cell is made printable.
class TextTable {
 public:
  /// `alignment` has an 'l' or an 'r' for each column.
  TextTable(std::string alignment, const std::vector<std::string>& header);

  /// The last cell of a short row runs on over the remaining columns.
  void addRow(const std::vector<std::string>& cells);
  [[nodiscard]] std::string render() const;

 private:
  struct Cell {
    std::size_t byteSize = 0;
    std::size_t width = 0;
    bool endsRow = false;
  };

  std::string m_alignment;
  std::vector<std::size_t> m_widths;
  std::string m_text;  // of all cells, end to end
  std::deque<Cell> m_cells;
};

}  // namespace tdscope::cli
