#include "ui/dialogs/plan_model.h"

#include "ui/common/badge.h"
#include "ui/common/export_button.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {
namespace {

QString changeText(std::string_view before, std::string_view after) {
  return before == after ? shown(after) : shown(before) + " → " + shown(after);
}

Badge badgeOf(const LeafVerdict& leaf, int column) {
  if (column == PlanModel::NowColumn) return Badge::of(leaf.before.storage);
  Badge badge = Badge::of(leaf.observed ? leaf.observed->storage : leaf.after.storage);
  if (leaf.isContradicted()) return {badge.text, "damaged", Tone::Bad};
  if (leaf.observed) badge.icon = "done";
  return badge;
}

}  // namespace

PlanModel::PlanModel(QObject* parent)
    : TitledTableModel(
          {tr("Key"), tr("Shape"), tr("Dtype"), tr("Device"), tr("Now"), tr("After"), tr("Extra space"), tr("Why")},
          parent) {}

void PlanModel::setPlan(Plan plan) {
  beginResetModel();
  m_leaves = std::move(plan.leaves);
  m_preview = std::move(plan.preview);
  m_previewPlaces = m_preview.leaves();
  endResetModel();
}

QString PlanModel::textOf(std::size_t row, int column) const {
  const LeafVerdict& leaf = m_leaves[row];
  const auto familyOf = [](std::string_view device) { return device.starts_with("disk:") ? "disk" : device; };
  switch (column) {
    case KeyColumn: return keyText(leaf.key);
    case ShapeColumn: return shown(m_preview.shapeText(m_previewPlaces[row]));
    case DTypeColumn: return changeText(dtypeName(leaf.before.dtype), dtypeName(leaf.after.dtype));
    case DeviceColumn: return changeText(leaf.before.device, familyOf(leaf.after.device));
    case SpaceColumn: return bytesText(leaf.allocatedBytes);
    case WhyColumn: return shown(leaf.isContradicted() ? leaf.observed->evidence : leaf.reason);
    default: return badgeOf(leaf, column).text;
  }
}

QVariant PlanModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const LeafVerdict& leaf = m_leaves[static_cast<std::size_t>(index.row())];
  switch (role) {
    case Qt::DisplayRole: return textOf(static_cast<std::size_t>(index.row()), index.column());
    case Qt::TextAlignmentRole: return alignmentOf(index.column());
    case Qt::ToolTipRole:
      return plainToolTip(shown(leaf.reason) +
                          (leaf.observed ? "\n" + tr("Observed: %1").arg(shown(leaf.observed->evidence)) : QString()));
    case kExactRole: return index.column() == SpaceColumn ? QVariant(qlonglong{leaf.allocatedBytes}) : QVariant();
    case kBadgeRole: return QVariant::fromValue(badgeOf(leaf, index.column()));
    default: return {};
  }
}

}  // namespace tdscope::ui
