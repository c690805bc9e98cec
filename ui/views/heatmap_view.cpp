#include "ui/common/qt_text.h"
#include "ui/views/grid_view.h"

namespace tdscope::ui {
namespace {

QCPColorGradient gradientOf(std::initializer_list<QRgb> stops) {
  QCPColorGradient gradient;
  gradient.clearColorStops();
  double place = 0;
  for (const QRgb stop : stops) gradient.setColorStopAt(place++ / static_cast<double>(stops.size() - 1), QColor(stop));
  gradient.setNanHandling(QCPColorGradient::nhNanColor);
  gradient.setNanColor(Qt::magenta);
  return gradient;
}

QCPColorGradient viridis() {
  return gradientOf({0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C, 0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725});
}
QCPColorGradient blueToRed() {
  return gradientOf({0x17407F, 0x4A8BC8, 0xB0D0E8, 0xF4F4F2, 0xF6BE9E, 0xD8633F, 0x86191C});
}

/// The matrix in colour. A cell that covers many values shows the most extreme of them.
class HeatmapView final : public GridView {
 public:
  explicit HeatmapView(QWidget* parent)
      : GridView(Qt::Vertical, parent),
        m_map(new QCPColorMap(plot().xAxis, plot().yAxis)),
        m_scale(new QCPColorScale(&plot())) {
    navigate(Qt::Horizontal | Qt::Vertical);
    countAlong(plot().xAxis);
    plot().yAxis->setRangeReversed(true);
    plot().plotLayout()->addElement(0, 1, m_scale);
    m_scale->setRangeDrag(false);
    m_scale->setRangeZoom(false);
    m_scale->setBarWidth(14);
    m_map->setColorScale(m_scale);
    m_map->setInterpolate(false);
    auto* margins = new QCPMarginGroup(&plot());
    plot().axisRect()->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
    m_scale->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
  }

 private:
  [[nodiscard]] GridRequest request() const override {
    // Fewer cells than pixels, since scaling the picture down would drop some.
    constexpr int kFewestCells = 128;
    constexpr int kMostCells = 512;
    constexpr int kAxisRoom = 160;
    const QCPRange columns = plot().xAxis->range();
    return {.columns = {std::llround(columns.lower), std::llround(columns.upper) + 1},
            .mostHeight = std::clamp(height() - kAxisRoom / 2, kFewestCells, kMostCells),
            .mostWidth = std::clamp(width() - kAxisRoom, kFewestCells, kMostCells)};
  }

  void prepare() override {
    plot().xAxis->setLabel(subject().shape.size() > 2
                               ? tr("column, over the last %1 dimensions").arg(subject().shape.size() - 1)
                               : tr("column"));
    bound(plot().xAxis, {-0.5, static_cast<double>(subject().columnCount()) - 0.5}, 2);
    m_seen = {};
  }

  /// QCPColorMap places cells by their centres, and so needs two each way: a lone one is drawn as two halves.
  static QCPRange centres(double start, double cellSize, std::int64_t cells) {
    const double inset = cellSize / (cells == 1 ? 4 : 2);
    return {start + inset, start + cellSize * static_cast<double>(cells) - inset};
  }

  void drawAnswer() override {
    const ExtremesGrid& grid = answer().grid;
    styleAxis(m_scale->axis());
    m_map->setVisible(!grid.cells.empty());
    if (grid.cells.empty()) return;

    // The range only widens, so that a colour means the same at every zoom.
    m_seen.merge(grid.overall());
    const double reach = std::max(-m_seen.min, m_seen.max);
    const bool diverges = std::min(-m_seen.min, m_seen.max) > reach / 4;
    const QCPRange range = !m_seen.hasFinite()
                               ? QCPRange(0, 1)
                               : (diverges ? padded(-reach, reach, 0) : padded(m_seen.min, m_seen.max, 0));
    const double usual = diverges ? 0 : meanOfCells(grid);

    const int across = static_cast<int>(std::max<std::int64_t>(grid.width, 2));
    const int down = static_cast<int>(std::max<std::int64_t>(grid.height, 2));
    m_map->data()->setSize(across, down);
    m_map->data()->setRange(
        centres(static_cast<double>(answer().firstColumn) - 0.5, static_cast<double>(grid.columnStep), grid.width),
        centres(rowCoordinate(static_cast<double>(answer().firstRow) - 0.5),
                static_cast<double>(grid.rowStep * subject().rows.step), grid.height));
    for (int row = 0; row < down; ++row) {
      for (int column = 0; column < across; ++column) {
        const Extremes& cell = grid.at(grid.height == 1 ? 0 : row, grid.width == 1 ? 0 : column);
        const double extreme = cell.max - usual >= usual - cell.min ? cell.max : cell.min;
        m_map->data()->setCell(column, row, cell.hasNan || cell.hasInfinity ? qQNaN() : plottable(extreme));
      }
    }
    m_map->setGradient(diverges ? blueToRed() : viridis());
    m_map->setDataRange(range);
  }

  static double meanOfCells(const ExtremesGrid& grid) {
    double mean = 0;
    double count = 0;
    for (const Extremes& cell : grid.cells) {
      if (cell.hasFinite()) mean += (cell.min / 2 + cell.max / 2 - mean) / ++count;
    }
    return mean;
  }

  [[nodiscard]] QString readOut(std::int64_t cellRow, QPointF coordinates) const override {
    const ExtremesGrid& grid = answer().grid;
    const std::int64_t column = std::llround(coordinates.x());
    const std::int64_t cell = floorDiv(column - answer().firstColumn, grid.columnStep);
    if (cell < 0 || cell >= grid.width) return {};
    return (grid.columnStep == 1 ? tr("at [%1]:  %2") : tr("near [%1]:  %2"))
        .arg(shown(subject().columnLabel(column)), cellText(grid.at(cellRow, cell)));
  }

  [[nodiscard]] QString caption() const override {
    const ExtremesGrid& grid = answer().grid;
    const QString reduced = tr("Each cell shows the most extreme of %1 × %2 values. ")
                                .arg(countText(grid.rowStep), countText(grid.columnStep));
    return (grid.rowStep * grid.columnStep > 1 ? reduced : QString()) +
           (m_seen.hasNan || m_seen.hasInfinity ? tr("NaN and infinity are magenta. ") : QString()) +
           tr("Scroll to zoom, double-click to fit.");
  }

  QCPColorMap* m_map;
  QCPColorScale* m_scale;
  Extremes m_seen;
};

int heatmapScore(const Subject& subject) {
  constexpr std::int64_t kFewColumns = 16;
  if (!subject.readable || subject.shape.size() < 2) return 0;
  return subject.columnCount() > kFewColumns ? 50 : 4;
}

}  // namespace

const ViewKind kHeatmapView{"heatmap", QT_TR_NOOP("Heatmap"), heatmapScore, makeView<HeatmapView>};

}  // namespace tdscope::ui
