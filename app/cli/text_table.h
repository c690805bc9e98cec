#pragma once
#include <string>
#include <vector>

namespace tdscope::cli {

/// Columns lined up for a terminal. Every cell is made printable.
class TextTable {
 public:
  /// `alignment` has an 'l' or an 'r' for each column.
  TextTable(std::string alignment, std::vector<std::string> header);

  /// The last cell of a short row runs on over the remaining columns.
  void addRow(std::vector<std::string> cells);
  [[nodiscard]] std::string render() const;

 private:
  std::string m_alignment;
  std::vector<std::vector<std::string>> m_rows;
};

}  // namespace tdscope::cli
