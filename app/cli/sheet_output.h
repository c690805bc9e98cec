#pragma once
#include "app/answers/text_table.h"
#include "app/cli/console.h"
#include "core/vocabulary/answer_sheets.h"

namespace tdscope::cli {

/// As CSV if that was asked for, and else briefly, in columns.
inline void printSheet(Console& console, const Sheet& sheet) {
  if (console.wantsCsv()) return console.print(sheet.asCsv());
  std::string alignment(sheet.titles.size(), 'r');
  for (const Sheet::Row& row : sheet.rows) {
    for (std::size_t i = 0; i < std::min(row.size(), alignment.size()); ++i) {
      if (row[i].as<std::string>() != nullptr || row[i].as<Json::Array>() != nullptr) alignment[i] = 'l';
    }
  }
  TextTable table(alignment, sheet.titles);
  for (const Sheet::Row& row : sheet.rows) {
    std::vector<std::string> cells(sheet.titles.size());
    for (std::size_t i = 0; i < std::min(row.size(), cells.size()); ++i) cells[i] = describeCell(row[i], 80);
    table.addRow(cells);
  }
  console.print(table.render());
}

}  // namespace tdscope::cli
