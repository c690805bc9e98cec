#pragma once
#include <QAbstractTableModel>

#include <optional>

#include "core/query/table_query.h"
#include "ui/state/workspace.h"

namespace tdscope::ui {

/// A window onto the focus's matrix, which may have more rows and columns than Qt's headers can hold. It has text only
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

  [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
  }
  [[nodiscard]] int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
  }
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  Subject m_subject;
  Range m_rows;
  Range m_columns;
  TablePage m_page;
};

}  // namespace tdscope::ui
