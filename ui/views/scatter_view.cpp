#include "core/vocabulary/requests/scatter.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/views/plot/plot_view.h"
#include "ui/views/plot/sketch.h"
#include "ui/views/wording.h"

namespace tdscope::ui {
namespace {

/// A leaf whose columns can be paired with those of another.
struct ColumnSource {
  Key key;
  Shape columnShape;
};

/// The first `most` leaves that run along the dataset's rows. Of a lazy stack, only the stacked views count.
std::vector<ColumnSource> listColumnSources(const Catalog& catalog, std::size_t most) {
  std::vector<ColumnSource> sources;
  for (std::size_t place = 1; place < catalog.entries.size() && sources.size() < most;) {
    const CatalogEntry& entry = catalog.entries[place];
    const bool isMember = catalog.entries[entry.parent].kind == NodeKind::Stack && !entry.isStackedView;
    if (!isMember && entry.kind == NodeKind::Tensor && entry.byteSize > 0 && entry.followsRows)
      sources.push_back({catalog.keyOf(place), withLeading(entry.shape, 1, {})});
    place = isMember ? entry.end : place + 1;
  }
  return sources;
}

/// One column against another, from this key or any that has the same rows: as points while they are few, else as
/// counts in small cells.
class ScatterView final : public PlotView {
 public:
  ScatterView(Workspace& workspace, QWidget* parent)
      : PlotView(workspace, parent), m_map(new QCPColorMap(plot().xAxis, plot().yAxis)), m_scale(addColourScale()) {
    for (const QString& axis : {QStringLiteral("x"), QStringLiteral("y")}) {
      options().addChoice(axis + "Key", axis, true);
      options().addNumber(axis + "Column", tr("column"), {0, 0}, 0);
    }
    navigate(Qt::Horizontal | Qt::Vertical);
    m_map->setColorScale(m_scale);
    m_map->setInterpolate(false);
    m_map->setGradient(gradientOf(viridis().subspan(1), Qt::transparent));  // the darkest is lost on a dark base
    m_map->setDataScaleType(QCPAxis::stLogarithmic);
    m_scale->axis()->setTicker(QSharedPointer<QCPAxisTickerLog>::create());
    new Sketch(plot(), "main", [this](QCPPainter& painter) { paintPoints(painter); });
  }

  [[nodiscard]] const RowAxis* cursorAxis() const override { return &subject().rows; }

  bool addKey(const NodeRef& node) override {
    const int place = workspace().placeOf(node.dataset);
    if (place < 0 || workspace().dataset(place) != dataset() ||
        std::ranges::count(m_sources, node.key, &ColumnSource::key) == 0)
      return false;
    options().change("xKey", keyText(node.key));
    return true;
  }

 private:
  void listSources() {
    constexpr std::size_t kMostSources = 500;
    m_sources =
        subject().rows.linked ? listColumnSources(dataset()->catalog(), kMostSources) : std::vector<ColumnSource>();
    std::erase_if(m_sources, [&](const ColumnSource& source) { return source.key == subject().selection.key; });
    m_sources.insert(m_sources.begin(), {subject().selection.key, withLeading(subject().shape, 1, {})});
    QList<OptionBar::Choice> keys;
    for (const ColumnSource& source : m_sources) keys.append({keyText(source.key), keyText(source.key)});
    // A lone column goes against the first other vector.
    const auto partner = std::find_if(m_sources.begin() + 1, m_sources.end(),
                                      [](const ColumnSource& source) { return source.columnShape.size() < 2; });
    const bool needsPartner = subject().columnCount() == 1 && partner != m_sources.end();
    options().setChoices("xKey", keys, needsPartner ? keyText(partner->key) : "");
    options().setChoices("yKey", keys);
  }

  ColumnChoice chooseColumn(const QString& name, QCPAxis* axis, int fallback) {
    const ColumnSource& source = *std::ranges::find(m_sources, options().choice(name + "Key"),
                                                    [](const ColumnSource& each) { return keyText(each.key); });
    const std::int64_t columns = elementCount(source.columnShape);
    options().setLimits(name + "Column", columns - 1, fallback);
    options().setShown(name + "Column", columns > 1);
    const int column = options().number(name + "Column");
    const QString within = shown(formatShape(unravel(column, source.columnShape))).mid(1);
    const QString named = &source == &m_sources.front() ? shown(subject().columnName(column)) : QString();
    axis->setLabel(keyText(source.key) + (!named.isEmpty() ? ": " + named : (columns > 1 ? "[:, " + within : "")));
    return {&source == &m_sources.front() ? subject().selection : subject().sameRowsOf(source.key), column};
  }

  void reset() override {
    m_job.abandon();
    m_locating.abandon();
    if (!isRefreshing()) m_found.reset();
    m_atCursor.reset();
    m_isFitted = m_isFitted && isRefreshing() && !isAtHome();
    if (!dataset()) return;
    listSources();
    m_request = {chooseColumn("x", plot().xAxis, 0), chooseColumn("y", plot().yAxis, 1)};
    recolour();
    count();
    followCursor();
  }

  void viewportMoved() override {
    if (m_isFitted) count();
  }

  void count() {
    constexpr int kCellPixels = 3;
    ScatterRequest request = m_request;
    request.width = std::clamp(plot().width() / kCellPixels, 64, 400);
    request.height = std::clamp(plot().height() / kCellPixels, 48, 300);
    const auto visible = [](const QCPAxis* axis) { return ValueRange{axis->range().lower, axis->range().upper}; };
    if (m_isFitted) request.window = {visible(plot().xAxis), visible(plot().yAxis)};
    askWithDrafts(m_job, tr("Drawing"), request, [this](ScatterAnswer found, bool) { take(std::move(found)); });
  }

  void take(ScatterAnswer found) {
    m_found = std::move(found);
    const auto fit = [&](QCPAxis* axis, ValueRange all, ValueRange usual) {
      const double finest = std::max(std::abs(usual.low), std::abs(usual.high)) * 1e-12;
      bound(axis, padded(all.joined(usual), 0.25), finest, padded(usual, 0));
    };
    if (!m_isFitted) {
      fit(plot().xAxis, m_found->everything.first, m_found->density.x);
      fit(plot().yAxis, m_found->everything.second, m_found->density.y);
      m_isFitted = !m_found->isSample;
    }
    recolour();
    setProgress(m_found->isSample ? Progress::Partial : Progress::Complete);
  }

  void recolour() override {
    const bool dense = m_found && m_found->density.inside > kMostDensityPoints;
    styleAxis(m_scale->axis());
    m_map->setVisible(dense);
    m_scale->setVisible(dense);
    if (dense) fillMap(m_found->density);
    redraw();
    remark();
  }

  void fillMap(const Density& density) {
    const auto centres = [](ValueRange range, std::int64_t cells) {
      const double half = (range.high - range.low) / static_cast<double>(2 * cells);
      return QCPRange(range.low + half, range.high - half);
    };
    m_map->data()->setSize(static_cast<int>(density.width), static_cast<int>(density.height));
    m_map->data()->setRange(centres(density.x, density.width), centres(density.y, density.height));
    for (std::int64_t i = 0; i < std::ssize(density.counts); ++i) {
      const std::int64_t count = density.counts[static_cast<std::size_t>(i)];
      m_map->data()->setCell(static_cast<int>(i % density.width), static_cast<int>(i / density.width),
                             count > 0 ? static_cast<double>(count) : qQNaN());
    }
    m_map->setDataRange({1, std::max(10.0, static_cast<double>(std::ranges::max(density.counts)))});
  }

  [[nodiscard]] QPointF pixelOf(const Density::Point& point) const { return m_map->coordsToPixels(point.x, point.y); }

  void paintPoints(QCPPainter& painter) const {
    if (!m_found) return;
    const std::vector<Density::Point>& points = m_found->density.points;
    const double radius = points.size() > 1000 ? 1.8 : 2.8;
    painter.setClipRect(plot().axisRect()->rect());
    painter.setAntialiasing(true);
    painter.setPen(Qt::NoPen);
    painter.setBrush(withAlpha(seriesColour(0), 0.65F));
    for (const Density::Point& point : points) painter.drawEllipse(pixelOf(point), radius, radius);
  }

  void paintOverlay(QCPPainter& painter) override {
    if (!m_found || !m_atCursor || !plot().xAxis->range().contains(m_atCursor->x) ||
        !plot().yAxis->range().contains(m_atCursor->y))
      return;
    painter.setAntialiasing(true);
    painter.setPen(QPen(seriesColour(1), 2));
    painter.drawEllipse(pixelOf(*m_atCursor), 6, 6);
  }

  void followCursor() override {
    if (m_locating.isRunning()) return;
    m_locating.ask({}, dataset(), PairRequest{m_request.x, m_request.y, position()},
                   [this](const Density::Point& point) {
                     m_atCursor = point;
                     redrawOverlay();
                     if (point.position != position()) followCursor();
                   });
  }

  [[nodiscard]] const Density::Point* pointNear(std::optional<QPoint> pixel) const {
    if (!m_found || !pixel || m_found->isSample) return nullptr;
    const Density::Point* nearest = nullptr;
    double least = 12;
    for (const Density::Point& point : m_found->density.points) {
      const double distance = QLineF(pixelOf(point), *pixel).length();
      if (distance < least) std::tie(nearest, least) = std::pair(&point, distance);
    }
    return nearest;
  }

  void clickedAt(QPoint pixel) override {
    if (const Density::Point* point = pointNear(pixel)) pickPosition(point->position);
  }

  void remark() override {
    if (!m_found) return emit remarked({});
    if (m_found->isSample) return emit remarked(tr("Drawn from a sample while every value is read…"));
    if (const Density::Point* point = pointNear(pointer())) {
      return emit remarked(rowsText(subject().rows, {point->position, point->position + 1}) +
                           tr(":  x %1,  y %2").arg(numberText(point->x), numberText(point->y)));
    }
    const Density& density = m_found->density;
    QString text =
        (m_map->visible() ? tr("%1 points, counted in cells. ") : tr("%1 points; click one to pick its row. "))
            .arg(countText(density.inside));
    if (density.outside > 0) text += tr("%1 more outside the frame; zoom out to see. ").arg(countText(density.outside));
    if (density.notFinite > 0) text += tr("%1 not finite.").arg(countText(density.notFinite));
    emit remarked(text);
  }

  QCPColorMap* m_map;
  QCPColorScale* m_scale;
  std::vector<ColumnSource> m_sources;  // the subject first
  ScatterRequest m_request;
  std::optional<ScatterAnswer> m_found;
  std::optional<Density::Point> m_atCursor;
  bool m_isFitted = false;
  LatestJob m_job;
  LatestJob m_locating;
};

int scatterScore(const Subject& subject) {
  return subject.readable && subject.rows.count > 1 && (subject.columnCount() > 1 || subject.rows.linked) ? 1 : 0;
}

}  // namespace

const ViewKind kScatterView{"scatter", QT_TR_NOOP("Scatter"), scatterScore, makeView<ScatterView>};

}  // namespace tdscope::ui
