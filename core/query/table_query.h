#pragma once
#include <string>
#include <vector>

#include "core/base/range.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// A rectangle of the selection's matrix, which is clipped to it.
struct TableRequest {
  Selection selection;
  Range rows;
  Range columns;
};

struct TablePage {
  Range rows;
  Range columns;
  std::vector<std::string> cells;  ///< Row by row; each the shortest text that reads back as the exact value.

  [[nodiscard]] const std::string& at(std::int64_t row, std::int64_t column) const {
    return cells[static_cast<std::size_t>((row - rows.begin) * columns.size() + column - columns.begin)];
  }
};

/// Blocks, and throws Error.
[[nodiscard]] TablePage queryTable(const Dataset& dataset, const TableRequest& request);

}  // namespace tdscope
