#include "ui/views/grid_view.h"

#include "core/tensor/scalar.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"

namespace tdscope::ui {

GridView::GridView(Qt::Orientation rowsRun, QWidget* parent)
    : PlotView(parent),
      m_rowAxis(rowsRun == Qt::Horizontal ? plot().xAxis : plot().yAxis),
      m_cursor(new QCPItemStraightLine(&plot())) {
  countAlong(m_rowAxis);
  m_cursor->setLayer("overlay");  // which is redrawn alone, so that playback does not replot the data
}

double GridView::rowCoordinate(double position) const {
  return static_cast<double>(subject().rows.first) + position * static_cast<double>(subject().rows.step);
}

QString GridView::cellText(const Extremes& cell) {
  QStringList parts;
  if (cell.hasFinite())
    parts << shown(formatBriefly(cell.min) + (cell.min == cell.max ? "" : " to " + formatBriefly(cell.max)));
  if (cell.hasNan) parts << "NaN";
  if (cell.hasInfinity) parts << "inf";
  return parts.join(" and ");
}

void GridView::reset() {
  m_job.abandon();
  m_answer = {};
  if (!dataset()) return;
  const RowAxis& rows = subject().rows;
  m_rowAxis->setLabel(rows.linked ? tr("row") : tr("position"));
  bound(m_rowAxis, {rowCoordinate(-0.5), rowCoordinate(static_cast<double>(rows.count) - 0.5)},
        4 * static_cast<double>(rows.step));
  prepare();
  recolour();
  viewportMoved();
}

void GridView::followCursor() {
  const double row = rowCoordinate(static_cast<double>(position()));
  const bool across = m_rowAxis->orientation() == Qt::Horizontal;
  m_cursor->point1->setCoords(across ? QPointF(row, 0) : QPointF(0, row));
  m_cursor->point2->setCoords(across ? QPointF(row, 1) : QPointF(1, row));
  if (!m_rowAxis->range().contains(row)) {
    m_rowAxis->moveRange(row - m_rowAxis->range().center());
    redraw();
  }
  m_cursor->layer()->replot();
}

void GridView::viewportMoved() {
  GridRequest wanted = request();
  const RowAxis& rows = subject().rows;
  wanted.selection = subject().selection;
  // One more row each way, so that a line runs on to the edges.
  wanted.rows = {rows.positionOf(std::llround(m_rowAxis->range().lower)) - 1,
                 rows.positionOf(std::llround(m_rowAxis->range().upper)) + 2};
  const auto deliver = [this](GridAnswer found) { take(std::move(found)); };
  m_job.start(
      tr("Drawing"),
      [source = dataset(), wanted, deliver, wantsDraft = m_answer.grid.cells.empty() || !m_answer.exact](
          const Job& job, const Scheduler::Post& post) {
        const auto postDraft = [&](const GridAnswer& draft) { post([deliver, draft] { deliver(draft); }); };
        return wantsDraft ? queryGrid(*source, wanted, job, postDraft) : queryGrid(*source, wanted, job);
      },
      deliver, reportFailure());
  hoveredAt(std::nullopt);
}

void GridView::take(GridAnswer answer) {
  m_answer = std::move(answer);
  drawAnswer();
  redraw();
  hoveredAt(std::nullopt);
}

void GridView::recolour() {
  m_cursor->setPen(QPen(withAlpha(palette().text().color(), 0.7F), 1, Qt::DashLine));
  drawAnswer();
  followCursor();
  redraw();
}

std::int64_t GridView::positionAt(QPointF coordinates) const {
  return subject().rows.positionOf(
      std::llround(m_rowAxis->orientation() == Qt::Horizontal ? coordinates.x() : coordinates.y()));
}

void GridView::clickedAt(QPointF coordinates) { emit positionPicked(positionAt(coordinates)); }

void GridView::hoveredAt(std::optional<QPointF> coordinates) {
  const ExtremesGrid& grid = m_answer.grid;
  if (!m_answer.exact) return emit remarked(tr("Partial: drawn from a sample while every value is read…"));
  if (grid.cells.empty()) return emit remarked(tr("Reading…"));
  const std::int64_t cellRow = coordinates ? floorDiv(positionAt(*coordinates) - m_answer.firstRow, grid.rowStep) : -1;
  if (cellRow < 0 || cellRow >= grid.height) return emit remarked(caption());
  const RowAxis& rows = subject().rows;
  const std::int64_t first = m_answer.firstRow + cellRow * grid.rowStep;
  const std::int64_t last = std::min(first + grid.rowStep, rows.count) - 1;
  const QString where = first == last
                            ? tr("Row %1").arg(countText(rows.rowAt(first)))
                            : tr("Rows %1 to %2").arg(countText(rows.rowAt(first)), countText(rows.rowAt(last)));
  emit remarked(where + "    " + readOut(cellRow, *coordinates));
}

}  // namespace tdscope::ui
