#pragma once
#include <functional>
#include <vector>

#include "core/base/job.h"
#include "core/vocabulary/requests/summaries.h"
#include "core/vocabulary/sheet.h"
#include "ui/common/item_views.h"

namespace tdscope::ui {

/// One row for each entry under a dict, filled in as the scan goes.
class OverviewModel final : public TitledTableModel {
 public:
  enum Column : std::uint8_t {
    KeyColumn,
    ShapeColumn,
    TypeColumn,
    SizeColumn,
    MinColumn,
    MaxColumn,
    MeanColumn,
    StdColumn,
    NormColumn,
    BadColumn,
    HistogramColumn
  };

  explicit OverviewModel(QObject* parent);

  void setRows(std::vector<LeafSummary> rows);
  /// The caller repaints, since QTreeView answers dataChanged() by visiting every row in the range.
  void update(std::vector<ScannedLeaf> scanned);
  [[nodiscard]] const LeafSummary& at(const QModelIndex& index) const {
    return m_rows[m_order[static_cast<std::size_t>(index.row())]];
  }

  /// Makes the table as it is now, on any thread.
  [[nodiscard]] std::function<Sheet(const Job&)> sheet() const;

  /// Of the bytes of all rows.
  [[nodiscard]] double shareOf(const LeafSummary& row) const {
    return static_cast<double>(row.byteSize) / std::max(m_totalBytes, 1.0);
  }

  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  /// Column -1 restores the dataset's own order.
  void sort(int column, Qt::SortOrder order) override;

 private:
  [[nodiscard]] std::size_t size() const override { return m_rows.size(); }
  [[nodiscard]] bool isNumeric(int column) const override { return column >= SizeColumn && column != HistogramColumn; }

  std::vector<LeafSummary> m_rows;
  std::vector<std::size_t> m_order;
  double m_totalBytes = 0;
};

}  // namespace tdscope::ui
