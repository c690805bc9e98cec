#pragma once
#include <QAbstractTableModel>
#include <QStringList>
#include <QStyledItemDelegate>

class QTreeView;

namespace tdscope::ui {

/// A flat table with fixed column titles.
class TitledTableModel : public QAbstractTableModel {
 public:
  TitledTableModel(QStringList titles, QObject* parent) : QAbstractTableModel(parent), m_titles(std::move(titles)) {}

  [[nodiscard]] int rowCount(const QModelIndex& parent) const final {
    return parent.isValid() ? 0 : static_cast<int>(size());
  }
  [[nodiscard]] int columnCount(const QModelIndex& parent) const final {
    return parent.isValid() ? 0 : static_cast<int>(m_titles.size());
  }
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 protected:
  /// Only while the model is being reset.
  void setTitles(QStringList titles) { m_titles = std::move(titles); }
  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual bool isNumeric(int column) const = 0;
  [[nodiscard]] QVariant alignmentOf(int column) const {
    return QVariant::fromValue((isNumeric(column) ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
  }

 private:
  QStringList m_titles;
};

/// Gives cells room to breathe.
class RoomyDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;
  [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

/// A view of `model` whose columns fit what is on screen, and which stays quick with a great many rows.
[[nodiscard]] QTreeView* makeListView(const QString& objectName, QAbstractItemModel* model, QWidget* parent);

/// The same, for a view of a class of its own.
void setUpListView(QTreeView* view, const QString& objectName, QAbstractItemModel* model);

}  // namespace tdscope::ui
