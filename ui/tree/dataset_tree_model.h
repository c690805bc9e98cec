#pragma once
#include <QAbstractItemModel>

#include <memory>
#include <vector>

#include "ui/state/workspace.h"

namespace tdscope::ui {

/// The workspace's datasets and their nodes, less those that a key filter hides.
class DatasetTreeModel final : public QAbstractItemModel {
  Q_OBJECT
 public:
  enum Column : std::uint8_t { KeyColumn, ShapeColumn, TypeColumn, SizeColumn, StorageColumn, ColumnCount };

  DatasetTreeModel(const Workspace& workspace, QObject* parent);
  ~DatasetTreeModel() override;

  /// Keeps the nodes whose whole key holds every word of `text`, in any case, and their parents.
  void setFilter(const QString& text);
  /// The column of badges has no room for a title while they are only icons.
  void setTitlesStorage(bool titles);
  /// How many nodes of a dataset pass the filter.
  [[nodiscard]] std::size_t visibleCount(int place) const;

  /// Invalid if the node is filtered out.
  [[nodiscard]] QModelIndex indexOf(int place, const Key& key) const;
  [[nodiscard]] static int placeOf(const QModelIndex& index);
  [[nodiscard]] static Key keyOf(const QModelIndex& index);

  [[nodiscard]] QModelIndex index(int row, int column, const QModelIndex& parent) const override;
  [[nodiscard]] QModelIndex parent(const QModelIndex& child) const override;
  [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
  [[nodiscard]] int columnCount(const QModelIndex& /*parent*/) const override { return ColumnCount; }
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] bool hasChildren(const QModelIndex& parent) const override { return rowCount(parent) > 0; }
  [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;
  [[nodiscard]] QStringList mimeTypes() const override;
  [[nodiscard]] QMimeData* mimeData(const QModelIndexList& indexes) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  struct Row;
  struct Branch;
  [[nodiscard]] static const Row& rowAt(const QModelIndex& index);
  void addBranch(int place);
  void removeBranch(int place);
  void refreshBranch(int place);
  void renumber();
  /// A dataset's name depends on which others are open.
  void announceNames();
  void applyFilter(Branch& branch) const;

  const Workspace& m_workspace;
  std::vector<std::unique_ptr<Branch>> m_branches;
  KeyFilter m_filter;
  bool m_titlesStorage = true;
};

}  // namespace tdscope::ui
