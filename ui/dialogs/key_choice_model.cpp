#include "ui/dialogs/key_choice_model.h"

#include <QComboBox>

#include "core/base/error.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"

namespace tdscope::ui {

KeyChoiceModel::KeyChoiceModel(QObject* parent) : TitledTableModel({tr("Key"), tr("Dtype")}, parent) {}

void KeyChoiceModel::setEntries(std::vector<LeafSummary> entries) {
  beginResetModel();
  m_entries = std::move(entries);
  endResetModel();
}

void KeyChoiceModel::chooseAll(bool chosen) {
  m_leftOut.clear();
  for (const LeafSummary& entry : m_entries) {
    if (!chosen) m_leftOut.insert(entry.key);
  }
  if (!m_entries.empty()) emit dataChanged(index(0, KeyColumn), index(rowCount({}) - 1, KeyColumn));
}

std::vector<Key> KeyChoiceModel::chosenKeys() const {
  std::vector<Key> keys;
  for (const LeafSummary& entry : m_entries) {
    if (!m_leftOut.contains(entry.key)) keys.push_back(entry.key);
  }
  if (keys.size() == m_entries.size()) return {};
  if (keys.empty()) throw Error(ErrorKind::Argument, "choose at least one key");
  return keys;
}

std::vector<DTypeOverride> KeyChoiceModel::dtypeOverrides() const {
  std::vector<DTypeOverride> overrides;
  for (const LeafSummary& entry : m_entries) {
    const auto chosen = m_dtypes.find(entry.key);
    if (chosen != m_dtypes.end() && chosen->second != entry.dtype && !m_leftOut.contains(entry.key))
      overrides.push_back({entry.key, chosen->second});
  }
  return overrides;
}

QVariant KeyChoiceModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const LeafSummary& entry = entryAt(index);
  if (index.column() == KeyColumn) {
    if (role == Qt::CheckStateRole) return m_leftOut.contains(entry.key) ? Qt::Unchecked : Qt::Checked;
    return role == Qt::DisplayRole ? keyText(entry.key) : QVariant();
  }
  const auto chosen = m_dtypes.find(entry.key);
  const std::optional<DType> dtype = chosen != m_dtypes.end() ? chosen->second : entry.dtype;
  if (role == Qt::ForegroundRole && dtype != entry.dtype) return toneColour(Tone::Info);
  return role == Qt::DisplayRole || role == Qt::EditRole ? shown(dtype ? dtypeName(*dtype) : kindName(entry.kind))
                                                         : QVariant();
}

bool KeyChoiceModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  // An editor commits again as it loses focus, and planning anew then would swallow the click that took the focus.
  if (value == data(index, role)) return true;
  const Key& key = entryAt(index).key;
  if (role == Qt::EditRole && index.column() == DTypeColumn) {
    m_dtypes[key] = parseDType(value.toString().toStdString());
  } else if (role != Qt::CheckStateRole) {
    return false;
  } else if (value.toInt() == Qt::Checked) {
    m_leftOut.erase(key);
  } else {
    m_leftOut.insert(key);
  }
  emit dataChanged(index, index);
  return true;
}

Qt::ItemFlags KeyChoiceModel::flags(const QModelIndex& index) const {
  Qt::ItemFlags flags = TitledTableModel::flags(index);
  if (!index.isValid()) return flags;
  return flags.setFlag(Qt::ItemIsUserCheckable, index.column() == KeyColumn)
      .setFlag(Qt::ItemIsEditable, index.column() == DTypeColumn && entryAt(index).dtype);
}

QWidget* DTypeDelegate::createEditor(QWidget* parent, const QStyleOptionViewItem& /*option*/,
                                     const QModelIndex& /*index*/) const {
  auto* box = new QComboBox(parent);
  for (const DTypeInfo& dtype : allDTypes()) box->addItem(shown(dtype.name));
  connect(box, &QComboBox::activated, this,
          [self = const_cast<DTypeDelegate*>(this), box] { emit self->commitData(box); });
  return box;
}

void DTypeDelegate::initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const {
  RoomyDelegate::initStyleOption(option, index);
  if (index.flags().testFlag(Qt::ItemIsEditable)) option->text += "  ▾";
}

}  // namespace tdscope::ui
