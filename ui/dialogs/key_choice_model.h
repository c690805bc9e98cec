#pragma once

#include <map>
#include <set>

#include "core/vocabulary/requests/actions.h"
#include "core/vocabulary/requests/summaries.h"
#include "ui/common/item_views.h"

namespace tdscope::ui {

/// Which entries an action takes and, for Create like, in which dtype. Choices are kept by key as the entries change.
class KeyChoiceModel final : public TitledTableModel {
  Q_OBJECT
 public:
  enum Column : std::uint8_t { KeyColumn, DTypeColumn };

  explicit KeyChoiceModel(QObject* parent);

  void setEntries(std::vector<LeafSummary> entries);
  void chooseAll(bool chosen);
  /// Empty if all are chosen. Throws Error if none is.
  [[nodiscard]] std::vector<Key> chosenKeys() const;
  [[nodiscard]] std::vector<DTypeOverride> dtypeOverrides() const;

  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;
  [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;

 private:
  [[nodiscard]] std::size_t size() const override { return m_entries.size(); }
  [[nodiscard]] bool isNumeric(int /*column*/) const override { return false; }
  [[nodiscard]] const LeafSummary& entryAt(const QModelIndex& index) const {
    return m_entries[static_cast<std::size_t>(index.row())];
  }

  std::vector<LeafSummary> m_entries;
  std::set<Key> m_leftOut;
  std::map<Key, DType> m_dtypes;
};

/// Edits a dtype's name with a drop-down list.
class DTypeDelegate final : public RoomyDelegate {
 public:
  using RoomyDelegate::RoomyDelegate;
  QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override;
};

}  // namespace tdscope::ui
