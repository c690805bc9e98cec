#include "ui/tree/tree_panel.h"

#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QScrollBar>
#include <QVBoxLayout>

#include <numeric>

#include "ui/common/badge.h"
#include "ui/common/item_views.h"
#include "ui/common/qt_text.h"
#include "ui/tree/dataset_tree_model.h"
#include "ui/tree/key_tree_view.h"

namespace tdscope::ui {

TreePanel::TreePanel(Workspace& workspace, QWidget* parent)
    : QWidget(parent),
      m_workspace(workspace),
      m_model(new DatasetTreeModel(workspace, this)),
      m_filter(new QLineEdit(this)),
      m_tree(new KeyTreeView(this)),
      m_noMatch(mutedLabel("noMatch", this, tr("No key matches the filter."))) {
  // Before the view connects: it moves its current row when that row is about to go.
  connect(m_model, &DatasetTreeModel::rowsAboutToBeRemoved, this, [this] { m_followsWorkspace = true; });
  connect(m_model, &DatasetTreeModel::rowsRemoved, this, [this] { m_followsWorkspace = false; });
  setUpListView(m_tree, "tree", m_model);
  m_tree->setDragDropMode(QAbstractItemView::DragOnly);
  m_tree->setAccessibleName(tr("Datasets"));
  m_tree->setRootIsDecorated(true);
  m_tree->setIndentation(14);
  m_tree->setItemDelegateForColumn(DatasetTreeModel::StorageColumn, new BadgeDelegate(m_tree));
  m_tree->header()->setSectionResizeMode(QHeaderView::Interactive);
  m_tree->header()->setStretchLastSection(false);
  m_tree->header()->setResizeContentsPrecision(400);
  connect(m_tree->verticalScrollBar(), &QScrollBar::rangeChanged, this, &TreePanel::shareWidth);

  m_filter->setObjectName("keyFilter");
  m_filter->setPlaceholderText(tr("Filter keys"));
  m_filter->setAccessibleName(tr("Filter keys"));
  m_filter->setClearButtonEnabled(true);
  m_filter->addAction(themedIcon("search", Tone::Neutral), QLineEdit::LeadingPosition);
  m_noMatch->hide();
  setContextMenuPolicy(Qt::ActionsContextMenu);

  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(4);
  layout->addWidget(m_filter);
  layout->addWidget(m_noMatch);
  layout->addWidget(m_tree);
  setFocusProxy(m_tree);

  connect(m_filter, &QLineEdit::textChanged, this, &TreePanel::filter);
  connect(m_filter, &QLineEdit::returnPressed, m_tree, qOverload<>(&QWidget::setFocus));
  connect(m_model, &DatasetTreeModel::rowsInserted, this, [this](const QModelIndex&, int place) {
    unfold(place);
    fitColumns();
  });
  connect(&workspace, &Workspace::datasetRefreshed, this, [this] {
    m_tree->viewport()->update();
    if (!m_tree->selectionModel()->hasSelection() ||
        DatasetTreeModel::placeOf(m_tree->currentIndex()) != m_workspace.current())
      showSelection();
  });
  connect(&workspace, &Workspace::selectionChanged, this, &TreePanel::showSelection);
  connect(m_tree, &KeyTreeView::dragEnded, this, &TreePanel::showSelection);
  connect(m_tree, &KeyTreeView::rowChosen, this, [this] {
    const QModelIndexList rows = m_tree->selectionModel()->selectedRows();
    if (!m_followsWorkspace && !rows.isEmpty())
      m_workspace.select(DatasetTreeModel::placeOf(rows[0]), DatasetTreeModel::keyOf(rows[0]));
  });
}

void TreePanel::addFoot(QWidget* foot) { layout()->addWidget(foot); }

void TreePanel::focusFilter() {
  m_filter->setFocus();
  m_filter->selectAll();
}

void TreePanel::resizeEvent(QResizeEvent* event) {
  QWidget::resizeEvent(event);
  shareWidth();
}

void TreePanel::filter(const QString& text) {
  m_model->setFilter(text);
  std::size_t matches = 0;
  for (int place = 0; place < m_workspace.count(); ++place) {
    unfold(place);
    matches += m_model->visibleCount(place);
  }
  m_noMatch->setVisible(matches == 0 && !text.isEmpty());
  showSelection();
}

void TreePanel::unfold(int place) {
  const std::size_t mostUnfolded = m_filter->text().isEmpty() ? 60 : 2000;
  const QModelIndex top = m_model->indexOf(place, {});
  m_model->visibleCount(place) <= mostUnfolded ? m_tree->expandRecursively(top) : m_tree->expand(top);
}

void TreePanel::showSelection() {
  const QModelIndex index = m_model->indexOf(m_workspace.current(), m_workspace.selection().key);
  m_followsWorkspace = true;
  m_tree->setCurrentIndex(index);
  m_followsWorkspace = false;
  m_tree->scrollTo(index);
}

void TreePanel::fitColumns() {
  const int digit = fontMetrics().horizontalAdvance('0');
  m_wantedWidths.clear();
  m_model->setTitlesStorage(true);
  for (int column = DatasetTreeModel::KeyColumn; column < DatasetTreeModel::ColumnCount; ++column) {
    m_tree->setColumnHidden(column, false);
    m_tree->resizeColumnToContents(column);
    m_wantedWidths << std::min(m_tree->columnWidth(column), digit * (column == DatasetTreeModel::KeyColumn ? 36 : 24));
  }
  shareWidth();
}

void TreePanel::shareWidth() {
  using enum DatasetTreeModel::Column;
  if (m_wantedWidths.size() < ColumnCount) return;
  const bool scrolls = m_tree->verticalScrollBar()->maximum() > 0;
  const int room =
      m_tree->maximumViewportSize().width() - (scrolls ? m_tree->verticalScrollBar()->sizeHint().width() : 0);
  const int digit = fontMetrics().horizontalAdvance('0');
  QList<int> widths = m_wantedWidths;
  const auto lacking = [&] { return std::accumulate(widths.begin(), widths.end(), 0) - room; };
  // The size goes if that saves the badge's word. Else the word goes, then the size and the dtype, the shape, and last
  // the key.
  if (lacking() > 0 && lacking() <= widths[SizeColumn]) widths[SizeColumn] = 0;
  if (lacking() > 0) widths[StorageColumn] = BadgeDelegate::iconOnlyWidth(font());
  for (const int column : {SizeColumn, TypeColumn}) {
    if (lacking() > 0) widths[column] = 0;
  }
  widths[ShapeColumn] = std::min(widths[ShapeColumn], std::max(widths[ShapeColumn] - lacking(), 9 * digit));
  widths[KeyColumn] = std::max(widths[KeyColumn] - lacking(), 10 * digit);
  m_model->setTitlesStorage(widths[StorageColumn] == m_wantedWidths[StorageColumn]);
  for (int column = KeyColumn; column < ColumnCount; ++column) {
    m_tree->setColumnHidden(column, widths[column] == 0);
    if (widths[column] > 0) m_tree->setColumnWidth(column, widths[column]);
  }
}

}  // namespace tdscope::ui
