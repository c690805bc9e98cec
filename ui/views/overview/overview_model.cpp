#include "ui/views/overview_model.h"

#include <numeric>

#include "ui/common/qt_text.h"
#include "ui/common/theme.h"

namespace tdscope::ui {
namespace {

std::optional<Scalar> overviewNumber(const LeafSummary& row, int column) {
  if (column == OverviewModel::SizeColumn && row.dtype) return row.byteSize;
  if (!row.distribution) return std::nullopt;
  const Statistics& stats = row.distribution->statistics;
  if (column == OverviewModel::BadColumn) return stats.nan + stats.inf;
  if (!stats.finite) return std::nullopt;
  switch (column) {
    case OverviewModel::MinColumn: return stats.finite->min;
    case OverviewModel::MaxColumn: return stats.finite->max;
    case OverviewModel::MeanColumn: return stats.finite->mean;
    case OverviewModel::StdColumn: return stats.finite->std;
    default: return std::nullopt;
  }
}

QString overviewText(const LeafSummary& row, int column) {
  if (column == OverviewModel::KeyColumn) return shown(formatKey(row.key));
  if (column == OverviewModel::HistogramColumn) return QString::fromStdString(row.remark);
  const auto number = overviewNumber(row, column);
  if (!number) return {};
  if (column == OverviewModel::SizeColumn) return bytesText(row.byteSize);
  if (column != OverviewModel::BadColumn) return shown(formatBriefly(*number, 4));
  const Statistics& stats = row.distribution->statistics;
  QStringList parts;
  if (stats.nan > 0) parts << countText(stats.nan) + " NaN";
  if (stats.inf > 0) parts << countText(stats.inf) + " inf";
  return parts.isEmpty() ? QStringLiteral("–") : parts.join(", ");
}

}  // namespace

OverviewModel::OverviewModel(QObject* parent)
    : TitledTableModel(
          {tr("Key"), tr("Size"), tr("Min"), tr("Max"), tr("Mean"), tr("Std"), tr("Not finite"), tr("    Values")},
          parent) {}

void OverviewModel::setRows(std::vector<LeafSummary> rows) {
  beginResetModel();
  m_rows = std::move(rows);
  m_order.resize(m_rows.size());
  std::iota(m_order.begin(), m_order.end(), 0);
  endResetModel();
}

void OverviewModel::update(std::vector<std::pair<std::size_t, LeafSummary>> scanned) {
  for (auto& [place, summary] : scanned) m_rows[place] = std::move(summary);
  if (!scanned.empty()) emit dataChanged(index(0, MinColumn), index(rowCount({}) - 1, HistogramColumn));
}

QVariant OverviewModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const LeafSummary& row = at(index);
  switch (role) {
    case Qt::DisplayRole: return overviewText(row, index.column());
    case Qt::TextAlignmentRole: return alignmentOf(index.column());
    case Qt::ToolTipRole:
      return plainToolTip(row.dtype && row.remark.empty()
                              ? shown(std::string(dtypeName(*row.dtype)) + " " + formatShape(row.shape))
                              : QString::fromStdString(row.remark));
    case Qt::ForegroundRole: {
      const bool bad = row.kind == NodeKind::Damaged ||
                       (index.column() == BadColumn && toDouble(overviewNumber(row, BadColumn).value_or(0.0)) > 0);
      if (bad) return toneColour(Tone::Bad);
      return index.column() == BadColumn ? toneColour(Tone::Neutral) : QVariant();
    }
    default: return {};
  }
}

void OverviewModel::sort(int column, Qt::SortOrder order) {
  beginResetModel();
  std::iota(m_order.begin(), m_order.end(), 0);
  const auto numberOf = [&](std::size_t row) {
    return toDouble(overviewNumber(m_rows[row], column).value_or(-std::numeric_limits<double>::infinity()));
  };
  if (column >= 0) {
    std::stable_sort(m_order.begin(), m_order.end(), [&](std::size_t a, std::size_t b) {
      if (order == Qt::DescendingOrder) std::swap(a, b);
      return column == KeyColumn ? m_rows[a].key < m_rows[b].key : numberOf(a) < numberOf(b);
    });
  }
  endResetModel();
}

}  // namespace tdscope::ui
