#include "core/operations/table.h"

#include "core/base/text.h"
#include "core/operations/text_table.h"
#include "core/vocabulary/tensors/key.h"
#include "core/vocabulary/tensors/scalar.h"

namespace tdscope {

namespace {

Json csvCellOf(Json cell, Column::Form form) {
  const auto* items = cell.as<Json::Array>();
  if (items == nullptr || form == Column::Form::Plain) return cell;
  if (form == Column::Form::Indices) return items->size() > 1 ? cell : (items->empty() ? Json() : items->front());
  Key key;
  for (const Json& name : *items) key.push_back(*name.as<std::string>());
  return formatKey(key);
}

}  // namespace

Json Table::item(std::size_t row) const { return m_listsOneColumn ? m_columns.front().cell(row) : object(row); }

Json::Array Table::items() const {
  Json::Array all;
  for (std::size_t row = 0; row < m_rowCount; ++row) all.push_back(item(row));
  return all;
}

Json Table::object(std::size_t row) const {
  Json::Object members;
  for (const Column& column : m_columns) {
    Json cell = column.isInJson ? column.cell(row) : Json();
    if (!column.isInJson || (column.isOptional && cell.isNull())) continue;
    if (column.group.empty()) {
      members.emplace_back(column.name, std::move(cell));
      continue;
    }
    if (members.empty() || members.back().first != column.group) members.emplace_back(column.group, Json());
    members.back().second.add(column.name, std::move(cell));
  }
  return members;
}

std::vector<std::string> Table::titles() const {
  std::vector<std::string> names;
  for (const Column& column : m_columns) {
    if (column.isInCsv) names.push_back(column.name);
  }
  return names;
}

Sheet::Row Table::cells(std::size_t row) const {
  Sheet::Row all;
  for (const Column& column : m_columns) {
    if (column.isInCsv) all.push_back(csvCellOf(column.cell(row), column.form));
  }
  return all;
}

Sheet Table::sheet() const {
  Sheet all{titles()};
  for (std::size_t row = 0; row < m_rowCount; ++row) all.rows.push_back(cells(row));
  return all;
}

std::string renderSheet(const Sheet& sheet) {
  std::string alignment(sheet.titles.size(), 'r');
  for (const Sheet::Row& row : sheet.rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (row[i].as<std::string>() != nullptr || row[i].as<Json::Array>() != nullptr) alignment[i] = 'l';
    }
  }
  TextTable table(alignment, sheet.titles);
  for (const Sheet::Row& row : sheet.rows) {
    std::vector<std::string> cells;
    for (const Json& cell : row) cells.push_back(describeCell(cell, 80));
    table.addRow(cells);
  }
  return table.render();
}

std::string describeCell(const Json& cell, std::size_t longest) {
  if (cell.isNull()) return {};
  if (const auto* text = cell.as<std::string>()) return printableUpTo(*text, longest);
  if (const auto* real = cell.as<double>()) return formatBriefly(*real);
  if (const auto* truth = cell.as<bool>()) return formatBriefly(*truth);
  if (cell.as<Json::Array>() == nullptr) return printableUpTo(cell.dump(Json::NonFinite::AsPython), longest);
  std::string list = "[";
  for (const Json& item : *cell.as<Json::Array>()) {
    if (list.size() > longest) return list + ", …]";
    list += (list.size() > 1 ? ", " : "") + describeCell(item, longest);
  }
  return list + "]";
}

}  // namespace tdscope
