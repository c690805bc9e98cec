#include "app/cli/text_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"

namespace tdscope::cli {
namespace {

/// In terminal columns. fmt knows which characters are wide, and tells by how much it pads.
std::size_t displayWidth(const std::string& text) {
  const std::size_t ample = 2 * text.size();
  return text.empty() ? 0 : ample - (fmt::formatted_size("{:<{}}", text, ample) - text.size());
}

}  // namespace

TextTable::TextTable(std::string alignment, std::vector<std::string> header) : m_alignment(std::move(alignment)) {
  addRow(std::move(header));
}

void TextTable::addRow(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable(cell);
  m_rows.push_back(std::move(cells));
}

std::string TextTable::render() const {
  const auto runsOn = [&](const std::vector<std::string>& row, std::size_t i) {
    return i + 1 == row.size() && row.size() < m_alignment.size();
  };
  std::vector<std::size_t> widths(m_alignment.size());
  for (const auto& row : m_rows) {
    for (std::size_t i = 0; i < row.size() && !runsOn(row, i); ++i)
      widths[i] = std::max(widths[i], displayWidth(row[i]));
  }
  std::string text;
  for (const auto& row : m_rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(runsOn(row, i) ? 0 : widths[i] - displayWidth(row[i]), ' ');
      line += (m_alignment[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace tdscope::cli
