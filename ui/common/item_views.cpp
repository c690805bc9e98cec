#include "ui/common/item_views.h"

#include <QHeaderView>
#include <QTreeView>

namespace tdscope::ui {

QSize RoomyDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
  return {QStyledItemDelegate::sizeHint(option, index).width() + 10, option.fontMetrics.height() + 10};
}

QVariant TitledTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal) return {};
  if (role == Qt::TextAlignmentRole) return alignmentOf(section);
  return role == Qt::DisplayRole ? m_titles.value(section) : QVariant();
}

QTreeView* makeListView(const QString& objectName, QAbstractItemModel* model, QWidget* parent) {
  auto* view = new QTreeView(parent);
  setUpListView(view, objectName, model);
  return view;
}

void setUpListView(QTreeView* view, const QString& objectName, QAbstractItemModel* model) {
  constexpr int kRowsMeasured = 40;
  view->setObjectName(objectName);
  view->setUniformRowHeights(true);
  view->setRootIsDecorated(false);
  view->setAllColumnsShowFocus(true);
  view->setTextElideMode(Qt::ElideMiddle);
  view->setModel(model);
  view->setItemDelegate(new RoomyDelegate(view));
  view->header()->setResizeContentsPrecision(kRowsMeasured);
  view->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  view->header()->setSectionsMovable(false);
}

}  // namespace tdscope::ui
