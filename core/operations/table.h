#pragma once
#include <deque>
#include <functional>
#include <optional>

#include "core/vocabulary/sheet.h"

namespace tdscope {

struct Column {
  enum class Form : std::uint8_t {
    Plain,
    Names,    ///< A key, which CSV writes as it is typed.
    Indices,  ///< A list of integers, which CSV writes as a number if there is one, and as nothing if there is none.
  };

  std::string name;
  std::function<Json(std::size_t row)> cell;
  Form form = Form::Plain;
  bool isInJson = true;
  bool isInCsv = true;
  bool isOptional = false;  ///< JSON leaves it out where it is null.
  std::string group;        ///< JSON has it within a member of this name.
};

/// A list of results, declared once for JSON, for CSV and for the window's exports. Cells are made when they are asked
/// for, so what they are made of must outlive it.
class Table {
 public:
  /// `name` is that of its list in JSON, which leaves out a table that has none.
  Table(std::string name, std::size_t rowCount) : m_name(std::move(name)), m_rowCount(rowCount) {}

  /// `cell(row)` gives a Json, or an optional of what makes one.
  template <typename Cell>
  Column& add(std::string name, Cell cell, Column::Form form = Column::Form::Plain) {
    return m_columns.emplace_back(Column{std::move(name), [cell](std::size_t row) { return cellOf(cell(row)); }, form});
  }
  /// One that CSV lacks, and that JSON leaves out where it is null.
  template <typename Cell>
  void addForJson(std::string name, Cell cell) {
    Column& column = add(std::move(name), cell);
    column.isInCsv = false;
    column.isOptional = true;
  }
  /// A column for each name, of `cell(row, place of the name)`.
  template <typename Cell>
  void addGroup(const std::string& group, const std::vector<std::string>& names, Cell cell) {
    for (std::size_t i = 0; i < names.size(); ++i)
      add(names[i], [cell, i](std::size_t row) { return cell(row, i); }).group = group;
  }
  /// Its list in JSON then has the first column's cells, and no objects.
  void listOnlyFirstColumn() { m_listsOneColumn = true; }

  [[nodiscard]] const std::string& name() const { return m_name; }
  [[nodiscard]] std::size_t rowCount() const { return m_rowCount; }
  /// An item of its list in JSON.
  [[nodiscard]] Json item(std::size_t row) const;
  [[nodiscard]] Json::Array items() const;
  /// With a member for each column or group.
  [[nodiscard]] Json object(std::size_t row) const;
  // As CSV has them.
  [[nodiscard]] std::vector<std::string> titles() const;
  [[nodiscard]] Sheet::Row cells(std::size_t row) const;
  [[nodiscard]] Sheet sheet() const;

  template <typename Value>
  [[nodiscard]] static Json cellOf(Value value) {
    return Json(std::move(value));
  }
  template <typename Value>
  [[nodiscard]] static Json cellOf(std::optional<Value> value) {
    return value ? Json(std::move(*value)) : Json();
  }

 private:
  std::string m_name;
  std::size_t m_rowCount;
  std::deque<Column> m_columns;
  bool m_listsOneColumn = false;
};

/// Null for empty text.
[[nodiscard]] inline Json unlessEmpty(std::string_view text) { return text.empty() ? Json() : Json(text); }

/// Null past the end, since an answer from another machine may be short.
[[nodiscard]] inline Json itemAt(const std::vector<Json>& cells, std::size_t place) {
  return place < cells.size() ? cells[place] : Json();
}

/// Briefly, in columns, for a terminal.
[[nodiscard]] std::string renderSheet(const Sheet& sheet);
/// Printable, and cut at about that length.
[[nodiscard]] std::string describeCell(const Json& cell, std::size_t longest);

}  // namespace tdscope
