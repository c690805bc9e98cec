#include "core/base/text.h"
#include "core/vocabulary/results/picture.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/views/plot/plot_view.h"
#include "ui/views/plot/row_coordinates.h"
#include "ui/views/range_option.h"
#include "ui/views/wording.h"

namespace tdscope::ui {
namespace {

constexpr std::size_t kMostSliders = 8;

/// Two axes in colour. A cell that covers many values shows the most extreme of them.
class HeatmapView final : public PlotView {
 public:
  HeatmapView(Workspace& workspace, QWidget* parent)
      : PlotView(workspace, parent), m_map(new QCPColorMap(plot().xAxis, plot().yAxis)), m_scale(addColourScale()) {
    options().addChoice("down", tr("Down"), true);
    options().addChoice("across", tr("Across"), true);
    for (std::size_t axis = 1; axis <= kMostSliders; ++axis)
      options().addSlider(sliderOf(axis), tr("Axis %1").arg(axis));
    options().addChoice("colours", tr("Colours"), true,
                        {{"automatic", tr("Automatic")}, {"viridis", tr("Viridis")}, {"diverging", tr("Diverging")}});
    m_range.emplace(options(), tr("Range"), true);
    navigate(Qt::Horizontal | Qt::Vertical);
    plot().yAxis->setRangeReversed(true);
    m_map->setColorScale(m_scale);
    m_map->setInterpolate(false);
  }

  [[nodiscard]] const RowAxis* cursorAxis() const override { return &subject().rows; }

 private:
  static QString sliderOf(std::size_t axis) { return QStringLiteral("axis%1").arg(axis); }
  [[nodiscard]] bool isShown(std::size_t axis) const {
    return !m_plane || axis == m_plane->down || axis == m_plane->across;
  }
  [[nodiscard]] RowAxis numberingOf(std::size_t axis) const {
    return axis == 0 ? subject().rows : RowAxis{.count = subject().shape[axis]};
  }
  [[nodiscard]] QString labelOf(std::size_t axis) const {
    return axis == 0 ? rowAxisLabel(subject()) : axisTitle(subject(), axis);
  }

  /// Where a dimension's positions have names, and are few enough for each to have its own.
  void nameTicks(QCPAxis* plotAxis, std::size_t axis) {
    constexpr std::int64_t kMostNamedTicks = 24;
    const bool areNamed =
        axis > 0 && !subject().positionName(axis, 0).empty() && subject().shape[axis] <= kMostNamedTicks;
    plotAxis->setTickLabelRotation(areNamed && plotAxis == plot().xAxis ? 30 : 0);
    if (!areNamed) return countAlong(plotAxis);
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (std::int64_t at = 0; at < subject().shape[axis]; ++at)
      ticker->addTick(static_cast<double>(at), shown(printableUpTo(subject().positionName(axis, at), 16)));
    plotAxis->setTicker(ticker);
  }

  void choosePlane() {
    const Shape& shape = subject().shape;
    QList<OptionBar::Choice> axes;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      axes.append(
          {QString::number(axis), QStringLiteral("%1 (%2)").arg(axisTitle(subject(), axis), countText(shape[axis]))});
    options().setChoices("down", axes);
    const int down = options().choice("down").toInt();
    axes.remove(down);
    if (down == 0 && shape.size() > 2) axes.prepend({"rest", tr("all others")});
    options().setChoices("across", axes, down == 0 ? "" : QString::number(down + 1));
    options().setShown("across", axes.size() > 1);
    m_plane.reset();
    if (const QString across = options().choice("across"); across != "rest")
      m_plane = Plane{static_cast<std::size_t>(down), across.toUInt(), Shape(shape.size())};
    for (std::size_t axis = 1; axis <= kMostSliders; ++axis) {
      options().setShown(sliderOf(axis), axis < shape.size() && shape[axis] > 1 && !isShown(axis));
      options().setLimits(sliderOf(axis), axis < shape.size() ? shape[axis] - 1 : 0);
    }
  }

  void reset() override {
    m_job.abandon();
    if (!isRefreshing()) m_grid.reset();
    m_whole.reset();
    m_heldRange.reset();
    if (!dataset()) return;
    choosePlane();
    m_down = numberingOf(m_plane ? m_plane->down : 0);
    m_across = m_plane ? numberingOf(m_plane->across) : RowAxis{.count = subject().columnCount()};
    plot().yAxis->setLabel(labelOf(m_plane ? m_plane->down : 0));
    plot().xAxis->setLabel(m_plane ? labelOf(m_plane->across) : tr("all other axes, in C order"));
    nameTicks(plot().yAxis, m_plane ? m_plane->down : 0);
    nameTicks(plot().xAxis, m_plane ? m_plane->across : 0);
    bound(plot().yAxis, extentOf(m_down), 2 * static_cast<double>(m_down.step));
    bound(plot().xAxis, extentOf(m_across), 2 * static_cast<double>(m_across.step));
    recolour();
    viewportMoved();
  }

  void optionChanged(const QString& name) override {
    if (name == "down" || name == "across") return reset();
    if (RangeOption::owns(name)) m_heldRange.reset();
    if (name == "colours") {
      recolour();
    } else {
      viewportMoved();
    }
  }

  void viewportMoved() override {
    // Fewer cells than pixels, since scaling the picture down would drop some.
    constexpr int kMostCells = 512;
    for (std::size_t axis = 0; m_plane && axis < std::min(m_plane->at.size(), kMostSliders + 1); ++axis)
      m_plane->at[axis] = axis == 0 ? position() : options().number(sliderOf(axis));
    const GridRequest request{.selection = subject().selection,
                              .rows = positionsWithin(m_down, plot().yAxis->range()),
                              .columns = positionsWithin(m_across, plot().xAxis->range()),
                              .mostHeight = std::min(dataArea().height(), kMostCells),
                              .mostWidth = std::min(dataArea().width(), kMostCells),
                              .plane = m_plane};
    // A pan or a zoom must not show a blank while the network is asked.
    if (m_whole && m_whole->second == m_plane && m_grid) {
      if (!m_grid->answer.coversRows(request.rows) || !m_grid->answer.coversColumns(request.columns))
        take(m_whole->first, true);
      setProgress(Progress::Partial);
    }
    askWithDrafts(m_job, tr("Drawing"), HeatmapRequest{request, m_range->choice()},
                  [this, plane = m_plane](ShadedGrid grid, bool isDraft) {
                    if (dataset()->isRemote() && !isDraft && grid.answer.coversRows({0, m_down.count}) &&
                        grid.answer.coversColumns({0, m_across.count}))
                      m_whole.emplace(grid, plane);
                    take(std::move(grid), isDraft);
                  });
  }

  void take(ShadedGrid grid, bool isDraft) {
    m_grid = std::move(grid);
    m_rangeInUse = m_heldRange.value_or(fittedRange());
    // Once every value in sight has counted, a colour means the same at every zoom and in every frame.
    if (!isDraft && m_rangeInUse.low < m_rangeInUse.high) m_heldRange = m_rangeInUse;
    m_range->note(m_rangeInUse);
    recolour();
    setProgress(isDraft ? Progress::Partial : Progress::Complete);
    if (!isDraft && !isShown(0) && m_plane->at[0] != position()) viewportMoved();
  }

  [[nodiscard]] ValueRange fittedRange() {
    const std::optional<ValueRange>& range = m_grid->range;
    if (range && m_range->choice().mode != RangeMode::Automatic) return *range;
    // Cells show extremes, which reach further than a sample of the values does.
    const auto cells = usualRange(m_grid->answer.grid.cells);
    return cells ? cells->joined(range.value_or(*cells)) : range.value_or(ValueRange());
  }

  /// QCPColorMap places cells by their centres, and so needs two each way: a lone one is drawn as two halves.
  static QCPRange centres(const RowAxis& axis, std::int64_t first, std::int64_t step, std::int64_t cells) {
    const double start = coordinateOf(axis, static_cast<double>(first) - 0.5);
    const auto cellSize = static_cast<double>(step) * static_cast<double>(axis.step);
    const double inset = cellSize / (cells == 1 ? 4 : 2);
    return {start + inset, start + cellSize * static_cast<double>(cells) - inset};
  }

  void recolour() override {
    styleAxis(m_scale->axis());
    m_map->setVisible(m_grid && !m_grid->answer.grid.cells.empty());
    m_rings.clear();
    if (m_map->visible()) fillMap(m_grid->answer);
    redraw();
    remark();
  }

  void fillMap(const GridAnswer& answer) {
    const ExtremesGrid& grid = answer.grid;
    ValueRange range = m_rangeInUse;
    const double reach = std::max(-range.low, range.high);
    const QString colours = options().choice("colours");
    const bool diverges =
        colours == "automatic" ? std::min(-range.low, range.high) > reach / 4 : colours == "diverging";
    if (diverges && m_range->choice().mode != RangeMode::Manual) range = {-reach, reach};
    const double usual = diverges ? range.low / 2 + range.high / 2 : meanOfCells(grid, range);

    const int across = static_cast<int>(std::max<std::int64_t>(grid.width, 2));
    const int down = static_cast<int>(std::max<std::int64_t>(grid.height, 2));
    QCPColorMapData& cells = *m_map->data();
    cells.setSize(across, down);
    cells.setRange(centres(m_across, answer.firstColumn, grid.columnStep, grid.width),
                   centres(m_down, answer.firstRow, grid.rowStep, grid.height));
    constexpr qsizetype kMostRings = 40;
    for (int row = 0; row < down; ++row) {
      for (int column = 0; column < across; ++column) {
        const Extremes& cell = grid.at(grid.height == 1 ? 0 : row, grid.width == 1 ? 0 : column);
        const double extreme = cell.max - usual >= usual - cell.min ? cell.max : cell.min;
        const bool notFinite = cell.hasNan || cell.hasInfinity;
        cells.setCell(column, row, notFinite ? qQNaN() : std::clamp(plottable(extreme), range.low, range.high));
        if ((!notFinite && range.holds(extreme)) || m_rings.size() > kMostRings) continue;
        QPointF& ring = m_rings.emplace_back();
        cells.cellToCoord(column, row, &ring.rx(), &ring.ry());
      }
    }
    if (m_rings.size() > kMostRings) m_rings.clear();  // so many are seen without help
    m_map->setGradient(gradientOf(diverges ? diverging() : viridis(), QColor(kNotFiniteColour)));
    m_map->setDataRange(padded(range, 0));
    m_scale->axis()->setNumberPrecision(digitsWithin(range.low, range.high, 5));
  }

  static double meanOfCells(const ExtremesGrid& grid, ValueRange range) {
    const double share = 1 / static_cast<double>(grid.cells.size());
    double mean = 0;
    for (const Extremes& cell : grid.cells)
      mean += share * std::clamp(cell.hasFinite() ? cell.min / 2 + cell.max / 2 : 0, range.low, range.high);
    return mean;
  }

  /// The plot's axis that shows the rows, if either does.
  [[nodiscard]] QCPAxis* rowAxis() const {
    return !isShown(0) ? nullptr : (m_plane && m_plane->across == 0 ? plot().xAxis : plot().yAxis);
  }

  void followCursor() override {
    // Superseding each frame by the next would show none from a slow disk, so the one under way is finished first.
    if (rowAxis() == nullptr) {
      if (!m_job.isRunning()) viewportMoved();
      return;
    }
    reveal(rowAxis(), static_cast<double>(subject().rows.rowAt(position())));
    redrawOverlay();
  }

  void clickedAt(QPoint pixel) override {
    if (rowAxis() == nullptr) return;
    const QPointF at = coordinatesOf(pixel);
    pickPosition(subject().rows.positionOf(std::llround(rowAxis() == plot().xAxis ? at.x() : at.y())));
  }

  void paintOverlay(QCPPainter& painter) override {
    const QRect area = plot().axisRect()->rect();
    painter.setClipRect(area);
    if (const QCPAxis* axis = rowAxis()) {
      const double at = axis->coordToPixel(static_cast<double>(subject().rows.rowAt(position())));
      const QLineF line =
          axis == plot().xAxis ? QLineF(at, area.top(), at, area.bottom()) : QLineF(area.left(), at, area.right(), at);
      for (const QPen& pen : {QPen(withAlpha(palette().base().color(), 0.6F)), cursorPen()}) {
        painter.setPen(pen);
        painter.drawLine(line);
      }
    }
    painter.setAntialiasing(true);
    painter.setPen(QPen(QColor(kNotFiniteColour), 2));
    for (const QPointF& ring : m_rings) painter.drawEllipse(m_map->coordsToPixels(ring.x(), ring.y()), 7, 7);
  }

  [[nodiscard]] QString readOut(QPointF at) const {
    const GridAnswer& answer = m_grid->answer;
    const auto cellRow = cellRowAt(answer, m_down, at.y());
    const std::int64_t column = m_across.positionOf(std::llround(at.x()));
    const std::int64_t cell = floorDiv(column - answer.firstColumn, answer.grid.columnStep);
    if (!cellRow || cell < 0 || cell >= answer.grid.width) return {};
    Shape index = m_plane ? m_plane->at : unravel(column, subject().shape);
    index[m_plane ? m_plane->down : 0] = m_down.positionOf(std::llround(at.y()));
    if (m_plane) index[m_plane->across] = column;
    index[0] = subject().rows.rowAt(index[0]);
    return (std::max(answer.grid.rowStep, answer.grid.columnStep) == 1 ? tr("At %1:  %2") : tr("Near %1:  %2"))
        .arg(shown(formatShape(index)), extremesText(answer.grid.at(*cellRow, cell)));
  }

  void remark() override {
    if (!m_grid) return emit remarked({});
    const ExtremesGrid& grid = m_grid->answer.grid;
    if (m_grid->answer.fidelity == Fidelity::Sampled)
      return emit remarked(tr("Drawn from a sample while every value is read…"));
    if (const QString text = pointer() ? readOut(coordinatesOf(*pointer())) : ""; !text.isEmpty())
      return emit remarked(text);
    const Extremes all = grid.overall();
    QString text = all.hasNan || all.hasInfinity ? tr("NaN and infinity are magenta. ") : QString();
    if (all.min < m_map->dataRange().lower || all.max > m_map->dataRange().upper)
      text += tr("Values go past the colours, from %1. ").arg(extremesText({all.min, all.max}));
    if (std::max(grid.rowStep, grid.columnStep) > 1)
      text += tr("Each cell shows the most extreme of %1 × %2 values.")
                  .arg(countText(grid.rowStep), countText(grid.columnStep));
    emit remarked(text.isEmpty() ? tr("Scroll to zoom, drag to pan, double-click to fit.") : text);
  }

  QCPColorMap* m_map;
  QCPColorScale* m_scale;
  std::optional<RangeOption> m_range;
  std::optional<Plane> m_plane;  // empty for the rows by all other axes
  RowAxis m_down;
  RowAxis m_across;
  std::optional<ShadedGrid> m_grid;
  std::optional<std::pair<ShadedGrid, std::optional<Plane>>> m_whole;  // all of a plane; kept only across a link
  ValueRange m_rangeInUse;
  std::optional<ValueRange> m_heldRange;
  QList<QPointF> m_rings;  // around the few cells that are not finite or past the colours
  LatestJob m_job;
};

int heatmapScore(const Subject& subject) {
  constexpr std::int64_t kFewColumns = 16;
  if (!subject.readable || subject.shape.size() < 2) return 0;
  return subject.columnCount() > kFewColumns ? 50 : 4;
}

}  // namespace

const ViewKind kHeatmapView{"heatmap", QT_TR_NOOP("Heatmap"), heatmapScore, makeView<HeatmapView>};

}  // namespace tdscope::ui
