#include "ui/views/overview/overview_model.h"

#include <numeric>

#include "core/operations/questions.h"
#include "core/vocabulary/results/statistics_text.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/jobs/gui_scheduler.h"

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
    case OverviewModel::NormColumn: return stats.norm();
    default: return std::nullopt;
  }
}

QString overviewText(const LeafSummary& row, int column) {
  if (column == OverviewModel::KeyColumn) return keyText(row.key);
  if (column == OverviewModel::ShapeColumn) return row.dtype ? shown(formatShape(row.shape)) : QString();
  if (column == OverviewModel::TypeColumn) return shown(row.dtype ? dtypeName(*row.dtype) : kindName(row.kind));
  if (column == OverviewModel::HistogramColumn) return QString::fromStdString(row.remark);
  const auto number = overviewNumber(row, column);
  if (!number) return {};
  if (column == OverviewModel::SizeColumn) return bytesText(row.byteSize);
  if (column != OverviewModel::BadColumn) return shown(formatBriefly(*number, 4));
  return shown(describeNotFinite(row.distribution->statistics));
}

}  // namespace

OverviewModel::OverviewModel(QObject* parent)
    : TitledTableModel({tr("Key"), tr("Shape"), tr("Dtype"), tr("Size"), tr("Min"), tr("Max"), tr("Mean"), tr("Std"),
                        tr("Norm"), tr("NaN"), tr("    Values")},
                       parent) {}

void OverviewModel::setRows(std::vector<LeafSummary> rows) {
  beginResetModel();
  // Freeing a great many rows takes long enough to be felt.
  if (!m_rows.empty()) GuiScheduler::instance().dispose(std::make_shared<std::vector<LeafSummary>>(std::move(m_rows)));
  m_rows = std::move(rows);
  m_totalBytes = 0;
  for (const LeafSummary& row : m_rows) m_totalBytes += static_cast<double>(row.byteSize);
  m_order.resize(m_rows.size());
  std::iota(m_order.begin(), m_order.end(), 0);
  endResetModel();
}

void OverviewModel::update(std::vector<ScannedLeaf> scanned) {
  for (ScannedLeaf& leaf : scanned) {
    if (leaf.place >= m_rows.size()) continue;
    LeafSummary& row = m_rows[leaf.place];
    if (!row.hasStorage) continue;  // it cannot be read, and nothing is wrong with it
    if (leaf.error.empty()) {
      row.distribution = std::move(leaf.distribution);
    } else {
      row.kind = NodeKind::Damaged;
      row.remark = std::move(leaf.error);
    }
  }
}

std::function<Sheet(const Job&)> OverviewModel::sheet() const {
  return [rows = std::make_shared<const std::vector<LeafSummary>>(m_rows), order = m_order](const Job&) {
    const auto at = [&](std::size_t i) -> const LeafSummary& { return (*rows)[order[i]]; };
    Table all({}, order.size());
    all.add("key", [&](std::size_t i) { return formatKey(at(i).key); });
    all.add("shape", [&](std::size_t i) { return at(i).dtype ? Json(at(i).shape) : Json(); });
    all.add("dtype", [&](std::size_t i) { return at(i).dtype ? dtypeName(*at(i).dtype) : kindName(at(i).kind); });
    all.add("bytes", [&](std::size_t i) { return at(i).byteSize; });
    all.add("remark", [&](std::size_t i) { return at(i).remark; });
    Profile profile;
    addProfileColumns(all, [&](std::size_t i) {
      return at(i).distribution ? &(profile = {at(i).distribution->statistics}) : nullptr;
    });
    return all.sheet();
  };
}

QVariant OverviewModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const LeafSummary& row = at(index);
  switch (role) {
    case Qt::DisplayRole: return overviewText(row, index.column());
    case Qt::TextAlignmentRole: return alignmentOf(index.column());
    case Qt::ToolTipRole:
      if (index.column() == SizeColumn) return tr("%1% of this dict").arg(100 * shareOf(row), 0, 'f', 1);
      return plainToolTip(overviewText(row, index.column()));
    case Qt::ForegroundRole: {
      const bool bad = row.kind == NodeKind::Damaged ||
                       (index.column() == BadColumn && toDouble(overviewNumber(row, BadColumn).value_or(0.0)) > 0);
      if (bad) return toneColour(Tone::Bad);
      return index.column() == BadColumn || index.column() == ShapeColumn || index.column() == TypeColumn
                 ? toneColour(Tone::Neutral)
                 : QVariant();
    }
    default: return {};
  }
}

void OverviewModel::sort(int column, Qt::SortOrder order) {
  beginResetModel();
  std::iota(m_order.begin(), m_order.end(), 0);
  std::vector<double> numbers;
  for (const LeafSummary& row : m_rows)
    numbers.push_back(toDouble(overviewNumber(row, column).value_or(-std::numeric_limits<double>::infinity())));
  if (column >= 0) {
    std::stable_sort(m_order.begin(), m_order.end(), [&](std::size_t a, std::size_t b) {
      if (order == Qt::DescendingOrder) std::swap(a, b);
      switch (column) {
        case KeyColumn: return m_rows[a].key < m_rows[b].key;
        case ShapeColumn: return m_rows[a].shape < m_rows[b].shape;
        case TypeColumn: return m_rows[a].dtype < m_rows[b].dtype;
        default: return numbers[a] < numbers[b];
      }
    });
  }
  endResetModel();
}

}  // namespace tdscope::ui
