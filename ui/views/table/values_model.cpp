#include "ui/views/values_model.h"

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
  m_rows = windowAround(0, subject.readable ? subject.rows.count : 0, kWindowRows);
  m_columns = windowAround(0, subject.readable ? subject.columnCount() : 0, kWindowColumns);
  endResetModel();
}

void ValuesModel::centreOn(std::int64_t row, std::int64_t column) {
  // The window keeps its size, so this is a change of content and no reset.
  m_rows = windowAround(row, m_subject.rows.count, kWindowRows);
  m_columns = windowAround(column, m_subject.columnCount(), kWindowColumns);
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

QVariant ValuesModel::data(const QModelIndex& index, int role) const {
  const std::int64_t row = m_rows.begin + index.row();
  const std::int64_t column = m_columns.begin + index.column();
  if (!index.isValid() || !holds({row, row + 1}, {column, column + 1})) return {};
  const std::string& text = m_page.at(row, column);
  switch (role) {
    case Qt::DisplayRole: return QString::fromStdString(text);
    case Qt::TextAlignmentRole: return QVariant::fromValue(Qt::AlignRight | Qt::AlignVCenter);
    case Qt::ForegroundRole:
      if (text.find('n') != std::string::npos) return toneColour(Tone::Bad);  // only "nan" and "inf" have one
      return text == "0" || text == "False" ? toneColour(Tone::Neutral) : QVariant();
    default: return {};
  }
}

QVariant ValuesModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role == Qt::TextAlignmentRole) return QVariant::fromValue(Qt::AlignRight | Qt::AlignVCenter);
  if (role != Qt::DisplayRole) return {};
  if (orientation == Qt::Vertical) return countText(m_subject.rows.rowAt(m_rows.begin + section));
  return m_subject.shape.size() > 1 ? shown(m_subject.columnLabel(m_columns.begin + section)) : tr("value");
}

}  // namespace tdscope::ui
