#include "core/vocabulary/requests/table.h"

namespace tdscope {

std::string tabSeparated(const TablePage& page, bool holdsText) {
  std::string text;
  for (std::size_t i = 0; i < page.cells.size(); ++i) {
    if (holdsText && page.cells[i].find_first_of("=+-@\"") == 0) text += '\'';
    text.append(page.cells[i]).push_back((i + 1) % static_cast<std::size_t>(page.columns.size()) == 0 ? '\n' : '\t');
  }
  return text;
}

}  // namespace tdscope
