#include "core/operations/text_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

/// In terminal columns. fmt knows which characters are wide, and tells by how much it pads.
std::size_t displayWidth(const std::string& text) {
  if (isPlainAscii(text)) return text.size();
  const std::size_t ample = 2 * text.size();
  return ample - (fmt::formatted_size("{:<{}}", text, ample) - text.size());
}

}  // namespace

TextTable::TextTable(std::string alignment, const std::vector<std::string>& header)
    : m_alignment(std::move(alignment)), m_widths(m_alignment.size()) {
  addRow(header);
}

void TextTable::addRow(const std::vector<std::string>& cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string text = printable(cells[i]);
    const Cell& cell = m_cells.emplace_back(Cell{text.size(), displayWidth(text), i + 1 == cells.size()});
    m_text += text;
    if (!cell.endsRow || cells.size() == m_widths.size()) m_widths[i] = std::max(m_widths[i], cell.width);
  }
}

void TextTable::addInParallel(std::size_t count, FunctionRef<void(std::size_t, TextTable&)> addRowsOf) {
  constexpr std::size_t kEach = 512;
  std::vector<TextTable> parts((count + kEach - 1) / kEach, TextTable(m_alignment, {}));
  parallelFor(parts.size(), [&](std::size_t part) {
    for (std::size_t i = part * kEach; i < std::min(count, (part + 1) * kEach); ++i) addRowsOf(i, parts[part]);
  });
  for (TextTable& each : parts) {
    const TextTable part = std::move(each);  // which frees it once it is added
    m_text += part.m_text;
    m_cells.insert(m_cells.end(), part.m_cells.begin(), part.m_cells.end());
    std::ranges::transform(m_widths, part.m_widths, m_widths.begin(),
                           [](std::size_t a, std::size_t b) { return std::max(a, b); });
  }
}

void TextTable::widenFor(const std::vector<std::string>& cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) m_widths[i] = std::max(m_widths[i], displayWidth(printable(cells[i])));
}

std::string TextTable::line(const std::vector<std::string>& cells) const {
  std::string text;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string content = printable(cells[i]);
    appendCell(text, content, {content.size(), displayWidth(content), i + 1 == cells.size()}, i);
  }
  return text;
}

void TextTable::appendCell(std::string& text, std::string_view content, const Cell& cell, std::size_t column) const {
  const bool runsOn = cell.endsRow && column + 1 < m_widths.size();
  const std::size_t padding = runsOn ? 0 : m_widths[column] - cell.width;
  const std::size_t before = m_alignment[column] == 'r' ? padding : 0;
  text.append(before, ' ').append(content).append(padding - before + 2, ' ');
  if (cell.endsRow) text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
}

std::string TextTable::render() const {
  std::string text;
  text.reserve(2 * m_text.size());
  std::size_t at = 0;
  std::size_t column = 0;
  for (const Cell& cell : m_cells) {
    appendCell(text, std::string_view(m_text).substr(at, cell.byteSize), cell, column);
    at += cell.byteSize;
    column = cell.endsRow ? 0 : column + 1;
  }
  return text;
}

}  // namespace tdscope
