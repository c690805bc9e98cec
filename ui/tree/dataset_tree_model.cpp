#include "ui/tree/dataset_tree_model.h"

#include <QApplication>
#include <QFont>
#include <QPalette>

#include "ui/common/badge.h"
#include "ui/common/qt_text.h"
#include "ui/state/key_drag.h"

namespace tdscope::ui {

/// One for each entry of a catalog, at the same place.
struct DatasetTreeModel::Row {
  const Branch* branch = nullptr;
  int number = -1;  // among its parent's visible children; -1 if hidden
  std::vector<const Row*> children;
};

struct DatasetTreeModel::Branch {
  OpenDatasetPtr dataset;
  std::vector<Row> rows;
  std::size_t visibleCount = 0;

  [[nodiscard]] std::size_t itemOf(const Row& row) const { return static_cast<std::size_t>(&row - rows.data()); }
};

namespace {

QString treeText(const Catalog& catalog, std::size_t place, int column) {
  const CatalogEntry& entry = catalog.entries[place];
  const Totals totals = catalog.totalsOf(place);
  switch (column) {
    case DatasetTreeModel::KeyColumn: return entry.name.empty() ? QStringLiteral("\"\"") : shown(entry.name);
    case DatasetTreeModel::ShapeColumn: return shown(catalog.shapeText(place));
    case DatasetTreeModel::TypeColumn:
      if (entry.kind == NodeKind::Dict || entry.kind == NodeKind::Damaged) return {};
      return shown(entry.typeText());
    case DatasetTreeModel::SizeColumn: return totals.leaves > 0 ? bytesText(totals.bytes) : QString();
    default: return Badge::of(catalog, place).text;
  }
}

QString treeToolTip(const OpenDataset& dataset, std::size_t place) {
  const CatalogEntry& entry = dataset.catalog().entries[place];
  const std::string location = dataset.path.empty() ? dataset.name : dataset.address();
  QStringList lines{shown(place == 0 ? location : formatKey(dataset.catalog().keyOf(place))), shown(entry.file),
                    QStringList{treeText(dataset.catalog(), place, DatasetTreeModel::TypeColumn),
                                treeText(dataset.catalog(), place, DatasetTreeModel::SizeColumn),
                                Badge::of(dataset.catalog(), place).text}
                        .join(' ')
                        .simplified(),
                    shown(entry.remark)};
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
  auto branch = std::make_unique<Branch>(Branch{m_workspace.dataset(place)});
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
  OpenDatasetPtr& dataset = m_branches[static_cast<std::size_t>(place)]->dataset;
  const auto isSameKey = [](const CatalogEntry& a, const CatalogEntry& b) {
    return a.parent == b.parent && a.name == b.name;
  };
  if (!std::ranges::equal(dataset->catalog().entries, m_workspace.dataset(place)->catalog().entries, isSameKey)) {
    removeBranch(place);
    return addBranch(place);
  }
  // The rows stay, and so does what the user has folded.
  dataset = m_workspace.dataset(place);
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
  const std::vector<CatalogEntry>& items = branch.dataset->catalog().entries;
  std::vector<bool> visible(items.size());
  for (std::size_t i = items.size() - 1; i > 0; --i) {
    if (visible[i] || m_filter.matches(branch.dataset->searchText(i))) visible[i] = visible[items[i].parent] = true;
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

void DatasetTreeModel::setTitlesStorage(bool titles) {
  if (std::exchange(m_titlesStorage, titles) != titles)
    emit headerDataChanged(Qt::Horizontal, StorageColumn, StorageColumn);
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
  const Row& row = branch.rows[branch.dataset->catalog().nearest(key)];
  return row.number < 0 ? QModelIndex() : createIndex(row.number, 0, &row);
}

int DatasetTreeModel::placeOf(const QModelIndex& index) { return rowAt(index).branch->rows[0].number; }

Key DatasetTreeModel::keyOf(const QModelIndex& index) {
  const Row& row = rowAt(index);
  return row.branch->dataset->catalog().keyOf(row.branch->itemOf(row));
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
  const Row& above = branch.rows[branch.dataset->catalog().entries[item].parent];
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
  const Catalog& catalog = branch.dataset->catalog();
  const NodeKind kind = catalog.entries[place].kind;
  const bool isKey = index.column() == KeyColumn;
  switch (role) {
    case Qt::DisplayRole:
      return index.column() == KeyColumn && !index.parent().isValid()
                 ? m_workspace.nameOf(*m_branches[static_cast<std::size_t>(index.row())]->dataset)
                 : treeText(catalog, place, index.column());
    case Qt::ToolTipRole: return treeToolTip(*branch.dataset, place);
    case kBadgeRole: return QVariant::fromValue(Badge::of(catalog, place));
    case Qt::TextAlignmentRole: return headerData(index.column(), Qt::Horizontal, role);
    case Qt::ForegroundRole: return isKey ? QVariant() : QApplication::palette().placeholderText();
    case Qt::DecorationRole:
      if (!isKey) return {};
      if (place == 0 && !branch.dataset->service()->isConnected()) return themedIcon("host", Tone::Bad);
      if (place == 0) return themedIcon(branch.dataset->isRemote() ? "host" : "dataset", Tone::Info);
      return themedIcon(shown(kindName(kind)), kind == NodeKind::Damaged ? Tone::Bad : Tone::Neutral);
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
  return QStringList{tr("Key"), tr("Shape"), tr("Dtype"), tr("Size"), m_titlesStorage ? tr("  Storage") : ""}.value(
      section);
}

}  // namespace tdscope::ui
