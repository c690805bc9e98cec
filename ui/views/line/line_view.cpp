#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/views/grid_view.h"

namespace tdscope::ui {
namespace {

constexpr std::int64_t kMostLines = 16;

/// Each channel as a line that spans, in every pixel, the lowest to the highest value under it.
class LineView final : public GridView {
 public:
  explicit LineView(QWidget* parent) : GridView(Qt::Horizontal, parent) {
    navigate(Qt::Horizontal);
    plot().yAxis2->setRange(0, 1);  // hidden; it places the marks
    // The legend gets a row of its own, so that it covers no data.
    QCPLegend* legend = plot().legend;
    legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
    legend->setWrap(10);
    legend->setIconSize(18, 12);
    legend->setMargins({16, 8, 8, 0});
    plot().plotLayout()->insertRow(0);
    auto* legendRow = new QCPLayoutGrid;
    plot().plotLayout()->addElement(0, 0, legendRow);
    legendRow->addElement(0, 0, legend);
    legendRow->addElement(0, 1, new QCPLayoutElement(&plot()));
    legendRow->setColumnStretchFactor(0, 0.001);
    legend->setColumnSpacing(14);
    plot().plotLayout()->setRowStretchFactor(0, 0.001);
    plot().plotLayout()->setRowSpacing(0);
    plot().setAutoAddPlottableToLegend(false);
  }

 private:
  [[nodiscard]] std::int64_t lineCount() const { return std::min(subject().columnCount(), kMostLines); }

  [[nodiscard]] GridRequest request() const override {
    constexpr int kFewestCells = 2048;
    const int cells = std::max(kFewestCells, static_cast<int>(2 * width() * devicePixelRatio()));
    return {.columns = {0, lineCount()}, .mostHeight = cells, .mostWidth = kMostLines, .columnLimit = kMostLines};
  }

  void prepare() override {
    plot().clearGraphs();
    for (std::int64_t line = 0; line < lineCount(); ++line) {
      QCPGraph* graph = plot().addGraph();
      graph->setAdaptiveSampling(false);
      graph->setName(subject().columnCount() > 1 ? QStringLiteral("[:, %1]").arg(shown(subject().columnLabel(line)))
                                                 : tr("value"));
    }
    m_nanMarks = addMarks("NaN");
    m_infinityMarks = addMarks("inf");
  }

  QCPGraph* addMarks(const QString& name) {
    QCPGraph* marks = plot().addGraph(plot().xAxis, plot().yAxis2);
    marks->setName(name);
    marks->setLineStyle(QCPGraph::lsImpulse);
    return marks;
  }

  void drawAnswer() override {
    const ExtremesGrid& grid = answer().grid;
    plot().legend->clearItems();
    for (std::int64_t line = 0; line < grid.width; ++line) drawLine(line);
    drawMarks(m_nanMarks, Tone::Bad, &Extremes::hasNan);
    drawMarks(m_infinityMarks, Tone::Caution, &Extremes::hasInfinity);
    plot().legend->setVisible(plot().legend->itemCount() > 0);
    plot().legend->setBorderPen(Qt::NoPen);

    const Extremes all = grid.overall();
    plot().yAxis->setRange(all.hasFinite() ? padded(all.min, all.max, 0.05) : QCPRange(0, 1));
  }

  [[nodiscard]] double keyOf(std::int64_t cellRow) const {
    const std::int64_t step = answer().grid.rowStep;
    const std::int64_t first = answer().firstRow + cellRow * step;
    return rowCoordinate(static_cast<double>(first + std::min(first + step, subject().rows.count) - 1) / 2);
  }

  void drawLine(std::int64_t line) {
    constexpr std::int64_t kMostDots = 150;
    const ExtremesGrid& grid = answer().grid;
    QVector<QCPGraphData> points;
    for (std::int64_t row = 0; row < grid.height; ++row) {
      const Extremes& cell = grid.at(row, line);
      // The end nearer to the last point comes first, so that a smooth curve stays smooth.
      const bool rising = points.isEmpty() || !(points.back().value > (cell.min + cell.max) / 2);
      points.append({keyOf(row), cell.hasFinite() ? plottable(rising ? cell.min : cell.max) : qQNaN()});
      if (cell.min < cell.max) points.append({keyOf(row), plottable(rising ? cell.max : cell.min)});
    }
    // A value between two gaps makes no line segment, so where there is one, points get dots.
    bool hasLoneValue = false;
    const auto isGap = [&](qsizetype i) { return i < 0 || i >= points.size() || std::isnan(points[i].value); };
    for (qsizetype i = 0; i < points.size(); ++i)
      hasLoneValue = hasLoneValue || (isGap(i - 1) && !isGap(i) && isGap(i + 1));

    QCPGraph* graph = plot().graph(static_cast<int>(line));
    graph->data()->set(points, true);
    graph->setPen(QPen(seriesColour(line), 0));  // any wider pen takes seconds on a dense line
    graph->setScatterStyle(hasLoneValue || (grid.rowStep == 1 && grid.height <= kMostDots)
                               ? QCPScatterStyle(QCPScatterStyle::ssDisc, 4)
                               : QCPScatterStyle());
    graph->addToLegend();
  }

  void drawMarks(QCPGraph* marks, Tone tone, bool Extremes::*flag) {
    const ExtremesGrid& grid = answer().grid;
    QVector<QCPGraphData> points;
    for (std::int64_t row = 0; row < grid.height; ++row) {
      if (std::any_of(&grid.at(row, 0), &grid.at(row, 0) + grid.width, std::mem_fn(flag)))
        points.append({keyOf(row), 0.985});
    }
    marks->data()->set(points, true);
    marks->setPen(QPen(withAlpha(toneColour(tone), 0.55F), 0));
    marks->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssTriangleInverted, toneColour(tone), toneColour(tone), 8));
    if (!points.isEmpty()) marks->addToLegend();
  }

  [[nodiscard]] QString readOut(std::int64_t cellRow, QPointF /*coordinates*/) const override {
    QStringList cells;
    for (std::int64_t line = 0; line < answer().grid.width; ++line) cells << cellText(answer().grid.at(cellRow, line));
    return cells.join(",   ");
  }

  [[nodiscard]] QString caption() const override {
    if (lineCount() < subject().columnCount()) {
      return tr("The first %1 of %2 channels. Choose others with an index, or use the heatmap.")
          .arg(countText(lineCount()), countText(subject().columnCount()));
    }
    const std::int64_t step = answer().grid.rowStep;
    return (step > 1 ? tr("Lowest to highest of every %1 rows. ").arg(countText(step)) : QString()) +
           tr("Scroll to zoom, drag to pan, double-click to fit, click to pick a row.");
  }

  QCPGraph* m_nanMarks = nullptr;
  QCPGraph* m_infinityMarks = nullptr;
};

int lineScore(const Subject& subject) {
  if (!subject.readable || subject.rows.count < 2) return 0;
  constexpr std::int64_t kFewRows = 16;
  return subject.columnCount() <= kMostLines && subject.rows.count > kFewRows ? 60 : 5;
}

}  // namespace

const ViewKind kLineView{"line", QT_TR_NOOP("Line"), lineScore, makeView<LineView>};

}  // namespace tdscope::ui
