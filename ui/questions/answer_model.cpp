#include "ui/questions/answer_model.h"

#include <numeric>

#include "ui/common/qt_text.h"

namespace tdscope::ui {

AnswerModel::AnswerModel(QStringList titles, QString alignments, QObject* parent)
    : TitledTableModel(std::move(titles), parent), m_alignments(std::move(alignments)) {}

void AnswerModel::setColumns(QStringList titles, QString alignments) {
  beginResetModel();
  setTitles(std::move(titles));
  m_alignments = std::move(alignments);
  m_items.clear();
  endResetModel();
}

void AnswerModel::setItems(std::size_t count, Cells cells) {
  beginResetModel();
  m_cells = std::move(cells);
  m_items.resize(count);
  std::iota(m_items.begin(), m_items.end(), 0);
  endResetModel();
}

std::size_t AnswerModel::itemAt(const QModelIndex& index) const {
  return m_items[static_cast<std::size_t>(index.row())];
}

QVariant AnswerModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const auto cell = [&] { return m_cells(itemAt(index), index.column()); };
  switch (role) {
    case Qt::DisplayRole: return cell().text;
    case Qt::ToolTipRole: return plainToolTip(cell().toolTip.isEmpty() ? cell().text : cell().toolTip);
    case Qt::BackgroundRole: return cell().shade.isValid() ? cell().shade : QVariant();
    case Qt::ForegroundRole:
      return cell().shade.isValid() ? QColor(qGray(cell().shade.rgb()) < 140 ? Qt::white : Qt::black) : QVariant();
    case Qt::DecorationRole: return cell().icon.isNull() ? QVariant() : cell().icon;
    case Qt::TextAlignmentRole: return alignmentOf(index.column());
    default: return {};
  }
}

void AnswerModel::sort(int column, Qt::SortOrder order) {
  if (column < 0 || column >= columnCount({})) return;
  std::vector<std::pair<double, QString>> keys;
  keys.reserve(m_items.size());
  for (std::size_t item = 0; item < m_items.size(); ++item) {
    const Cell cell = m_cells(item, column);
    const double last = order == Qt::AscendingOrder ? qInf() : -qInf();
    keys.emplace_back(std::isnan(cell.order) ? last : cell.order, cell.text);
  }
  beginResetModel();
  std::ranges::stable_sort(m_items, [&](std::size_t a, std::size_t b) {
    return order == Qt::AscendingOrder ? keys[a] < keys[b] : keys[b] < keys[a];
  });
  endResetModel();
}

}  // namespace tdscope::ui
