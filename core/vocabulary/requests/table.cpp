#include "core/vocabulary/requests/table.h"

#include "core/vocabulary/validation.h"

namespace tdscope {

std::string tabSeparated(const TablePage& page, bool holdsText) {
  std::string text;
  for (std::size_t i = 0; i < page.cells.size(); ++i) {
    if (holdsText && page.cells[i].find_first_of("=+-@\"") == 0) text += '\'';
    text.append(page.cells[i]).push_back((i + 1) % static_cast<std::size_t>(page.columns.size()) == 0 ? '\n' : '\t');
  }
  return text;
}

bool TablePage::isValid() const {
  const auto length = [](Range range) { return std::max<std::int64_t>(range.size(), 0); };
  return fillsRectangle(cells.size(), length(rows), length(columns)) && reals.size() == cells.size();
}

bool TableRequest::isValid() const {
  constexpr std::int64_t kMostTableCells = 4'000'000;
  const std::int64_t height = std::max<std::int64_t>(rows.size(), 1);
  return height <= kMostTableCells && columns.size() <= kMostTableCells / height;
}

}  // namespace tdscope
