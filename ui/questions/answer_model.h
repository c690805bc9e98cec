#pragma once
#include <functional>
#include <vector>

#include "ui/common/item_views.h"

namespace tdscope::ui {

/// A sortable list whose cells are worded only when shown.
class AnswerModel final : public TitledTableModel {
 public:
  struct Cell {
    QString text;
    double order = 0;  ///< Sorts before the text does.
    QIcon icon;
    QColor shade;
    QString toolTip;  ///< If it says more than the text.
  };
  using Cells = std::function<Cell(std::size_t item, int column)>;

  /// `alignments` has an l or an r for each column.
  AnswerModel(QStringList titles, QString alignments, QObject* parent);

  /// It forgets the items.
  void setColumns(QStringList titles, QString alignments);
  void setItems(std::size_t count, Cells cells);
  [[nodiscard]] std::size_t itemAt(const QModelIndex& index) const;
  /// In the order in which they are listed.
  [[nodiscard]] const std::vector<std::size_t>& items() const { return m_items; }
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  void sort(int column, Qt::SortOrder order) override;

 private:
  [[nodiscard]] std::size_t size() const override { return m_items.size(); }
  [[nodiscard]] bool isNumeric(int column) const override { return m_alignments.mid(column, 1) == "r"; }

  QString m_alignments;
  Cells m_cells;
  std::vector<std::size_t> m_items;
};

}  // namespace tdscope::ui
