#include "ui/views/table/values_model.h"

#include "ui/common/colour_map.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"

namespace tdscope::ui {
namespace {

Range windowAround(std::int64_t centre, std::int64_t length, std::int64_t most) {
  const std::int64_t begin = std::clamp<std::int64_t>(centre - most / 2, 0, std::max<std::int64_t>(length - most, 0));
  return {begin, std::min(begin + most, length)};
}

}  // namespace

void ValuesModel::setSubject(const Subject& subject) {
  beginResetModel();
  m_subject = subject;
  m_page = {};
  m_shading.reset();
  m_rows = windowAround(0, subject.tableRows.count, kWindowRows);
  m_columns = windowAround(0, subject.tableColumns, kWindowColumns);
  endResetModel();
}

void ValuesModel::centreOn(std::int64_t row, std::int64_t column) {
  // The window keeps its size, so this is a change of content and no reset.
  m_rows = windowAround(row, m_subject.tableRows.count, kWindowRows);
  m_columns = windowAround(column, m_subject.tableColumns, kWindowColumns);
  emit headerDataChanged(Qt::Vertical, 0, rowCount({}) - 1);
  emit headerDataChanged(Qt::Horizontal, 0, columnCount({}) - 1);
  emit dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1));
}

bool ValuesModel::holds(Range rows, Range columns) const {
  return rows.clippedTo(m_page.rows) == rows && columns.clippedTo(m_page.columns) == columns;
}

void ValuesModel::setPage(TablePage page) {
  m_page = std::move(page);
  const Range rows = m_page.rows.clippedTo(m_rows).shifted(-m_rows.begin);
  const Range columns = m_page.columns.clippedTo(m_columns).shifted(-m_columns.begin);
  if (rows.empty() || columns.empty()) return;
  emit dataChanged(index(static_cast<int>(rows.begin), static_cast<int>(columns.begin)),
                   index(static_cast<int>(rows.end - 1), static_cast<int>(columns.end - 1)));
}

void ValuesModel::setShading(std::optional<ValueRange> range) {
  m_shading = range;
  setPage(std::move(m_page));
}

QColor ValuesModel::shadeOf(double value) const {
  const auto [low, high] = m_shading.value_or(ValueRange());
  if (low >= 0 || high <= 0) return withAlpha(colourAt(viridis(), ValueRange{low, high}.shareOf(value, 0)), 0.4F);
  const double share = std::min(std::abs(value) / std::max(-low, high), 1.0);
  return withAlpha(colourAt(diverging(), value < 0 ? 0.15 : 0.85), static_cast<float>(0.6 * share));
}

QVariant ValuesModel::data(const QModelIndex& index, int role) const {
  const std::int64_t row = m_rows.begin + index.row();
  const std::int64_t column = m_columns.begin + index.column();
  if (!index.isValid() || !holds({row, row + 1}, {column, column + 1})) return {};
  const std::string& text = m_page.at(row, column);
  const double value = m_page.reals[m_page.placeOf(row, column)];
  switch (role) {
    case Qt::DisplayRole: return QString::fromStdString(text);
    case Qt::ToolTipRole: return m_subject.dtype ? QVariant() : plainToolTip(QString::fromStdString(text));
    case Qt::TextAlignmentRole: return headerData(0, Qt::Horizontal, role);
    case Qt::BackgroundRole: return m_shading && std::isfinite(value) ? shadeOf(value) : QVariant();
    case Qt::ForegroundRole:
      if (m_subject.dtype && !std::isfinite(value)) return toneColour(Tone::Bad);
      return value == 0 && !m_shading ? toneColour(Tone::Neutral) : QVariant();
    default: return {};
  }
}

QVariant ValuesModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role == Qt::TextAlignmentRole)
    return QVariant::fromValue((m_subject.dtype || orientation == Qt::Vertical ? Qt::AlignRight : Qt::AlignLeft) |
                               Qt::AlignVCenter);
  if (role != Qt::DisplayRole) return {};
  if (orientation == Qt::Vertical) {
    const RowAxis& rows = m_subject.tableRows;
    const std::int64_t row = rows.rowAt(m_rows.begin + section);
    if (const auto picked = rows.pickedRowAt(m_rows.begin + section)) return countText(*picked);
    return rows.isByAge() ? tr("%1 (row %2)").arg(countText(row), countText(rows.ring.storedRow(row))) : countText(row);
  }
  return shown(m_subject.columnTitle(m_columns.begin + section));
}

}  // namespace tdscope::ui
