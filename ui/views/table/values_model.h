#pragma once
#include <QAbstractTableModel>

#include <optional>

#include "core/vocabulary/requests/table.h"
#include "core/vocabulary/results/value_range.h"
#include "ui/state/workspace.h"

namespace tdscope::ui {

/// A window onto the focus's table, which may have more rows and columns than Qt's headers can hold. It has text only
/// for the page that was last fetched.
class ValuesModel final : public QAbstractTableModel {
 public:
  static constexpr std::int64_t kWindowRows = 100'000;
  static constexpr std::int64_t kWindowColumns = 10'000;

  using QAbstractTableModel::QAbstractTableModel;

  void setSubject(const Subject& subject);
  /// Slides the window so that this cell of the matrix is in its middle.
  void centreOn(std::int64_t row, std::int64_t column);
  [[nodiscard]] Range rows() const { return m_rows; }
  [[nodiscard]] Range columns() const { return m_columns; }

  [[nodiscard]] bool holds(Range rows, Range columns) const;
  void setPage(TablePage page);
  /// Colours each number by its place in a range; by none, if that is empty.
  void setShading(std::optional<ValueRange> range);

  [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
  }
  [[nodiscard]] int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
  }
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  [[nodiscard]] QColor shadeOf(double value) const;

  Subject m_subject;
  Range m_rows;
  Range m_columns;
  TablePage m_page;
  std::optional<ValueRange> m_shading;
};

}  // namespace tdscope::ui
