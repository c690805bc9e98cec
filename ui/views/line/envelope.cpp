#include "ui/views/line/envelope.h"

#include "ui/common/theme.h"
#include "ui/views/plot/row_coordinates.h"

namespace tdscope::ui {
namespace {

/// Draws a triangle at each x that is not crowded by the last.
class MarkRow {
 public:
  MarkRow(QColor colour, double baseY, double tipY) : m_colour(colour), m_baseY(baseY), m_tipY(tipY) {}

  void add(double x) {
    constexpr double kHalfWidth = 4.5;
    if (x - m_lastX < kHalfWidth) return;
    m_lastX = x;
    m_triangles.append(QPolygonF({{x - kHalfWidth, m_baseY}, {x + kHalfWidth, m_baseY}, {x, m_tipY}}));
  }
  void draw(QCPPainter& painter) const {
    painter.setPen(Qt::NoPen);
    painter.setBrush(m_colour);
    for (const QPolygonF& triangle : m_triangles) painter.drawPolygon(triangle);
  }

 private:
  QColor m_colour;
  double m_baseY;
  double m_tipY;
  double m_lastX = -std::numeric_limits<double>::infinity();
  QList<QPolygonF> m_triangles;
};

}  // namespace

void Envelope::setCells(const GridAnswer& answer, std::int64_t column, const RowAxis& rows) {
  const ExtremesGrid& grid = answer.grid;
  m_cells.clear();
  for (std::int64_t row = 0; column < grid.width && row < grid.height; ++row) m_cells.push_back(grid.at(row, column));
  m_start = coordinateOf(rows, static_cast<double>(answer.firstRow) - 0.5);
  m_cellSize = static_cast<double>(grid.rowStep) * static_cast<double>(rows.step);
  m_isReduced = grid.rowStep > 1 && answer.fidelity != Fidelity::Sampled;
}

double Envelope::yOf(double value) const {
  // Far enough outside for a line to leave at nearly its true slope, and near enough to be cheap to clip.
  const QCPRange range = mValueAxis->range();
  const QRect area = clipRect();
  if (mValueAxis->scaleType() == QCPAxis::stLogarithmic && value <= 0) return area.bottom() + 2 * area.height();
  const double reach = mValueAxis->scaleType() == QCPAxis::stLinear ? 4 * range.size() : 1e300;
  return std::clamp<double>(mValueAxis->coordToPixel(std::clamp(value, range.lower - reach, range.upper + reach)),
                            area.top() - 4 * area.height(), area.bottom() + 4 * area.height());
}

void Envelope::draw(QCPPainter* painter) {
  if (clipRect().isEmpty()) return;  // squeezed to nothing
  const QCPRange visible = mKeyAxis->range();
  const auto cellAt = [&](double coordinate) { return std::llround((coordinate - m_start) / m_cellSize); };
  const Range cells = Range{cellAt(visible.lower) - 2, cellAt(visible.upper) + 2}.clippedTo({0, std::ssize(m_cells)});
  if (cells.empty()) return;
  if (m_isReduced || xOf(1) - xOf(0) < 1) {
    drawSpans(*painter, cells);
  } else {
    drawPoints(*painter, cells);
  }
  if (m_marked) drawMarks(*painter, cells);
}

void Envelope::drawSpans(QCPPainter& painter, Range cells) const {
  const QRect area = clipRect();
  const double ratio = painter.device()->devicePixelRatioF();
  const auto columnAt = [&](std::int64_t edge) {
    return std::llround(std::floor((xOf(static_cast<double>(edge)) - area.left()) * ratio));
  };
  std::vector<Extremes> columns(static_cast<std::size_t>(std::ceil(area.width() * ratio)));
  const Range all{0, std::ssize(columns)};
  for (std::int64_t i = cells.begin, left = columnAt(i); i < cells.end; ++i) {
    const std::int64_t right = columnAt(i + 1);
    const Range covered = Range{left, std::max(right, left + 1)}.clippedTo(all);
    for (std::int64_t x = covered.begin; x < covered.end; ++x)
      columns[static_cast<std::size_t>(x)].merge(m_cells[static_cast<std::size_t>(i)]);
    left = right;
  }
  painter.setAntialiasing(false);
  Extremes before;
  for (std::size_t x = 0; x < columns.size(); before = columns[x++]) {
    if (!columns[x].hasFinite()) continue;
    // It reaches to its neighbour, so that a steep line has no gaps.
    const double top = yOf(before.hasFinite() ? std::max(columns[x].max, before.min) : columns[x].max);
    const double bottom = yOf(before.hasFinite() ? std::min(columns[x].min, before.max) : columns[x].min);
    const QRectF span(area.left() + static_cast<double>(x) / ratio, top - 0.5, 1 / ratio, bottom - top + 1);
    painter.fillRect(span.intersected(area), mPen.color());
  }
}

void Envelope::drawPoints(QCPPainter& painter, Range cells) const {
  const auto holds = [&](std::int64_t i) {
    return i >= 0 && i < std::ssize(m_cells) && m_cells[static_cast<std::size_t>(i)].hasFinite();
  };
  const auto pointOf = [&](std::int64_t i) {
    return QPointF(xOf(static_cast<double>(i) + 0.5), yOf(m_cells[static_cast<std::size_t>(i)].min));
  };
  constexpr double kDottedSpacing = 7;
  const bool dotted = xOf(1) - xOf(0) >= kDottedSpacing;
  QList<QLineF> segments;
  QList<QPointF> dots;
  double length = 0;
  for (std::int64_t i = cells.begin; i < cells.end; ++i) {
    if (!holds(i)) continue;
    if (holds(i - 1)) length += segments.emplace_back(pointOf(i - 1), pointOf(i)).length();
    if (dotted || (!holds(i - 1) && !holds(i + 1))) dots << pointOf(i);  // a lone value makes no segment
  }
  // Smooth, wide strokes cost by their length, so a long scribble gets plain ones.
  constexpr double kLongestSmoothPixels = 30'000;
  const bool smooth = length * parentPlot()->plottableCount() < 3 * kLongestSmoothPixels;
  painter.setAntialiasing(smooth);
  painter.setPen(QPen(mPen.color(), smooth ? mPen.widthF() : 0, Qt::SolidLine, Qt::FlatCap));
  painter.drawLines(segments);
  painter.setAntialiasing(true);
  painter.setPen(Qt::NoPen);
  painter.setBrush(mPen.color());
  for (const QPointF& dot : dots) painter.drawEllipse(dot, 2, 2);
}

void Envelope::drawMarks(QCPPainter& painter, Range cells) const {
  constexpr double kHeight = 8;
  const QRectF area = clipRect();
  const QCPRange scale = mValueAxis->range();
  MarkRow nans(toneColour(Tone::Bad), area.top(), area.top() + kHeight);
  MarkRow infinities(toneColour(Tone::Caution), area.top(), area.top() + kHeight);
  const QColor ink = parentPlot()->palette().text().color();
  MarkRow above(ink, area.top() + kHeight, area.top());
  MarkRow below(ink, area.bottom() - kHeight, area.bottom());
  painter.setAntialiasing(false);
  double lastRule = -1;
  for (std::int64_t i = cells.begin; i < cells.end; ++i) {
    const Extremes& cell = m_cells[static_cast<std::size_t>(i)];
    const double x = xOf(static_cast<double>(i) + 0.5);
    if (cell.max > scale.upper) above.add(x);
    if (cell.min < scale.lower) below.add(x);
    if (!cell.hasNan && !cell.hasInfinity) continue;
    (cell.hasNan ? nans : infinities).add(x);
    if (std::exchange(lastRule, std::floor(x)) == std::floor(x)) continue;
    painter.fillRect(QRectF(lastRule, area.top(), 1, area.height()),
                     withAlpha(toneColour(cell.hasNan ? Tone::Bad : Tone::Caution), 0.45F));
  }
  painter.setAntialiasing(true);
  for (const MarkRow* marks : {&above, &below, &infinities, &nans}) marks->draw(painter);
}

void Envelope::drawLegendIcon(QCPPainter* painter, const QRectF& area) const {
  painter->fillRect(QRectF(area.left(), area.center().y() - 1.5, area.width(), 3),
                    withAlpha(mPen.color(), visible() ? 1 : 0.2F));
}

}  // namespace tdscope::ui
