#include "ui/tree/dataset_tree_model.h"

#include <QApplication>
#include <QFont>
#include <QPalette>

#include "core/query/node_text.h"
#include "ui/common/badge.h"
#include "ui/common/qt_text.h"
#include "ui/state/key_drag.h"

namespace tdscope::ui {

/// One for each item of an outline, at the same place.
struct DatasetTreeModel::Row {
  const Branch* branch = nullptr;
  int number = -1;  // among its parent's visible children; -1 if hidden
  std::vector<const Row*> children;
};

struct DatasetTreeModel::Branch {
  OutlinePtr outline;
  std::vector<Row> rows;
  std::size_t visibleCount = 0;

  [[nodiscard]] std::size_t itemOf(const Row& row) const { return static_cast<std::size_t>(&row - rows.data()); }
};

namespace {

QString treeText(const Outline::Item& item, int column) {
  const Node& node = *item.node;
  switch (column) {
    case DatasetTreeModel::KeyColumn: return item.name->empty() ? QStringLiteral("\"\"") : shown(*item.name);
    case DatasetTreeModel::ShapeColumn: return shown(shapeText(node));
    case DatasetTreeModel::TypeColumn:
      if (node.kind() == NodeKind::Dict || node.kind() == NodeKind::Damaged) return {};
      return shown(typeText(node));
    case DatasetTreeModel::SizeColumn: return item.totals.leaves > 0 ? bytesText(item.totals.bytes) : QString();
    default: return node.as<Tensor>() != nullptr ? Badge::of(node, item.totals).text : shown(item.totals.badge());
  }
}

QString treeToolTip(const Outline& outline, std::size_t item) {
  const Node& node = *outline.items[item].node;
  const Dataset& dataset = *outline.dataset;
  QStringList lines{
      item == 0 ? shown(dataset.path.empty() ? dataset.name : dataset.path) : shown(formatKey(outline.keyOf(item))),
      shown(oneLineText(node))};
  if (const Tensor* values = node.values()) lines << shown(values->storage().file) << shown(values->storage().note);
  lines.removeAll(QString());
  return plainToolTip(lines.join('\n'));
}

}  // namespace

DatasetTreeModel::DatasetTreeModel(const Workspace& workspace, QObject* parent)
    : QAbstractItemModel(parent), m_workspace(workspace) {
  connect(&workspace, &Workspace::datasetAdded, this, &DatasetTreeModel::addBranch);
  connect(&workspace, &Workspace::datasetRemoved, this, &DatasetTreeModel::removeBranch);
  connect(&workspace, &Workspace::datasetRefreshed, this, &DatasetTreeModel::refreshBranch);
}

void DatasetTreeModel::renumber() {
  for (std::size_t i = 0; i < m_branches.size(); ++i) m_branches[i]->rows[0].number = static_cast<int>(i);
}

void DatasetTreeModel::announceNames() {
  if (rowCount({}) > 0)
    emit dataChanged(index(0, KeyColumn, {}), index(rowCount({}) - 1, KeyColumn, {}), {Qt::DisplayRole});
}

void DatasetTreeModel::addBranch(int place) {
  auto branch = std::make_unique<Branch>(Branch{m_workspace.outline(place)});
  applyFilter(*branch);
  beginInsertRows({}, place, place);
  m_branches.insert(m_branches.begin() + place, std::move(branch));
  renumber();
  endInsertRows();
  announceNames();
}

void DatasetTreeModel::removeBranch(int place) {
  beginRemoveRows({}, place, place);
  m_branches.erase(m_branches.begin() + place);
  renumber();
  endRemoveRows();
  announceNames();
}

void DatasetTreeModel::refreshBranch(int place) {
  OutlinePtr& outline = m_branches[static_cast<std::size_t>(place)]->outline;
  const auto isSameKey = [](const Outline::Item& a, const Outline::Item& b) {
    return a.parent == b.parent && *a.name == *b.name;
  };
  if (!std::ranges::equal(outline->items, m_workspace.outline(place)->items, isSameKey)) {
    removeBranch(place);
    return addBranch(place);
  }
  // The rows stay, and so does what the user has folded.
  outline = m_workspace.outline(place);
  emit dataChanged(index(place, 0, {}), index(place, ColumnCount - 1, {}));
}

DatasetTreeModel::~DatasetTreeModel() = default;

void DatasetTreeModel::setFilter(const QString& text) {
  beginResetModel();
  m_filter = KeyFilter(text);
  for (const auto& branch : m_branches) applyFilter(*branch);
  endResetModel();
}

void DatasetTreeModel::applyFilter(Branch& branch) const {
  const std::vector<Outline::Item>& items = branch.outline->items;
  std::vector<bool> visible(items.size());
  for (std::size_t i = items.size() - 1; i > 0; --i) {
    if (visible[i] || m_filter.matches(items[i])) visible[i] = visible[items[i].parent] = true;
  }
  const int place = branch.rows.empty() ? 0 : branch.rows[0].number;
  branch.rows.assign(items.size(), {&branch});
  branch.rows[0].number = place;
  branch.visibleCount = 0;
  for (std::size_t i = 1; i < items.size(); ++i) {
    if (!visible[i]) continue;
    std::vector<const Row*>& siblings = branch.rows[items[i].parent].children;
    branch.rows[i].number = static_cast<int>(siblings.size());
    siblings.push_back(&branch.rows[i]);
    ++branch.visibleCount;
  }
}

std::size_t DatasetTreeModel::visibleCount(int place) const {
  return m_branches[static_cast<std::size_t>(place)]->visibleCount;
}

const DatasetTreeModel::Row& DatasetTreeModel::rowAt(const QModelIndex& index) {
  return *static_cast<const Row*>(index.constInternalPointer());
}

QModelIndex DatasetTreeModel::indexOf(int place, const Key& key) const {
  if (place < 0 || place >= std::ssize(m_branches)) return {};
  const Branch& branch = *m_branches[static_cast<std::size_t>(place)];
  const Row& row = branch.rows[branch.outline->find(key)];
  return row.number < 0 ? QModelIndex() : createIndex(row.number, 0, &row);
}

int DatasetTreeModel::placeOf(const QModelIndex& index) { return rowAt(index).branch->rows[0].number; }

Key DatasetTreeModel::keyOf(const QModelIndex& index) {
  const Row& row = rowAt(index);
  return row.branch->outline->keyOf(row.branch->itemOf(row));
}

QModelIndex DatasetTreeModel::index(int row, int column, const QModelIndex& parent) const {
  if (!hasIndex(row, column, parent)) return {};
  const auto at = static_cast<std::size_t>(row);
  return createIndex(row, column, parent.isValid() ? rowAt(parent).children[at] : m_branches[at]->rows.data());
}

QModelIndex DatasetTreeModel::parent(const QModelIndex& child) const {
  if (!child.isValid()) return {};
  const Branch& branch = *rowAt(child).branch;
  const std::size_t item = branch.itemOf(rowAt(child));
  if (item == 0) return {};
  const Row& above = branch.rows[branch.outline->items[item].parent];
  return createIndex(above.number, 0, &above);
}

int DatasetTreeModel::rowCount(const QModelIndex& parent) const {
  if (parent.column() > 0) return 0;
  return static_cast<int>(parent.isValid() ? rowAt(parent).children.size() : m_branches.size());
}

QVariant DatasetTreeModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Branch& branch = *rowAt(index).branch;
  const std::size_t place = branch.itemOf(rowAt(index));
  const Outline::Item& item = branch.outline->items[place];
  const bool isKey = index.column() == KeyColumn;
  switch (role) {
    case Qt::DisplayRole:
      return index.column() == KeyColumn && !index.parent().isValid()
                 ? m_workspace.nameOf(*m_branches[static_cast<std::size_t>(index.row())]->outline->dataset)
                 : treeText(item, index.column());
    case Qt::ToolTipRole: return treeToolTip(*branch.outline, place);
    case kBadgeRole: return QVariant::fromValue(Badge::of(*item.node, item.totals));
    case Qt::TextAlignmentRole: return headerData(index.column(), Qt::Horizontal, role);
    case Qt::ForegroundRole: return isKey ? QVariant() : QApplication::palette().placeholderText();
    case Qt::DecorationRole:
      if (!isKey) return {};
      if (place == 0) return themedIcon("dataset", Tone::Info);
      return themedIcon(shown(kindName(item.node->kind())),
                        item.node->kind() == NodeKind::Damaged ? Tone::Bad : Tone::Neutral);
    case Qt::FontRole: {
      QFont bold;
      bold.setBold(true);
      return isKey && place == 0 ? bold : QVariant();
    }
    default: return {};
  }
}

Qt::ItemFlags DatasetTreeModel::flags(const QModelIndex& index) const {
  if (!index.isValid()) return {};
  const Qt::ItemFlags always = Qt::ItemIsEnabled | Qt::ItemIsSelectable | Qt::ItemIsDragEnabled;
  return rowAt(index).children.empty() ? always | Qt::ItemNeverHasChildren : always;
}

QStringList DatasetTreeModel::mimeTypes() const { return {kKeyMimeType}; }

QMimeData* DatasetTreeModel::mimeData(const QModelIndexList& indexes) const {
  return indexes.isEmpty() ? nullptr : toMimeData({m_workspace.idOf(placeOf(indexes[0])), keyOf(indexes[0])});
}

QVariant DatasetTreeModel::headerData(int section, Qt::Orientation /*orientation*/, int role) const {
  if (role == Qt::TextAlignmentRole)
    return QVariant::fromValue((section == SizeColumn ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
  if (role != Qt::DisplayRole) return {};
  return QStringList{tr("Key"), tr("Shape"), tr("Dtype"), tr("Size"), tr("  Storage")}.value(section);
}

}  // namespace tdscope::ui
