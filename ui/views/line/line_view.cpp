#include <list>

#include "core/base/text.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/views/line/added_keys.h"
#include "ui/views/line/envelope.h"
#include "ui/views/line/lanes.h"
#include "ui/views/plot/plot_view.h"
#include "ui/views/plot/row_coordinates.h"
#include "ui/views/range_option.h"
#include "ui/views/wording.h"

namespace tdscope::ui {
namespace {

constexpr std::int64_t kMostLines = 16;

/// The channels of one key, as they are or averaged.
struct Series {
  Focus focus;
  std::int64_t averageWindow = 1;
  std::vector<Envelope*> lines;
  std::optional<GridAnswer> answer;
  std::optional<GridAnswer> whole;  ///< Of all rows. It is kept only across a link.
  LatestJob job;
};

class LineView final : public PlotView {
 public:
  LineView(Workspace& workspace, QWidget* parent)
      : PlotView(workspace, parent), m_lanes(plot()), m_added(new AddedKeys(workspace, options())) {
    options().addChoice("lanes", tr("Arrangement"), false,
                        {{"one", tr("Overlaid")}, {"keys", tr("A lane a key")}, {"channels", tr("A lane a channel")}});
    options().addNumber("average", tr("Average"), {1, static_cast<int>(kLongestAverageWindow)}, 1, tr("off"));
    options().addToggle("log", tr("Log"));
    m_range.emplace(options(), tr("Range"), false);
    navigate(Qt::Horizontal);
    countAlong(plot().xAxis);
    connect(m_added, &AddedKeys::picked, this, [this](const NodeRef& node) {
      if (!addKey(node)) emit remarked(tr("That key has no values to draw."));
    });
    connect(&plot(), &QCustomPlot::legendClick, this, [this](QCPLegend*, QCPAbstractLegendItem* item) {
      if (auto* entry = qobject_cast<QCPPlottableLegendItem*>(item)) toggleLine(entry->plottable()->name());
    });
    connect(&workspace, &Workspace::marksChanged, this, &LineView::redrawOverlay);
    for (const auto signal : {&Workspace::datasetAdded, &Workspace::datasetRemoved}) {
      connect(&workspace, signal, this, [this] {
        if (dataset() && options().state().contains(AddedKeys::kOption)) reset();
      });
    }
  }

  [[nodiscard]] const RowAxis* cursorAxis() const override { return &subject().rows; }
  bool addKey(const NodeRef& node) override { return dataset() && m_added->add({dataset(), subject()}, node); }

 private:
  void reset() override { rebuild(false); }

  void rebuild(bool keepsZoom) {
    m_describing.abandon();
    m_series.clear();
    plot().clearPlottables();
    if (!dataset()) return;
    const std::vector<AddedKeys::Wanted> added = m_added->wanted({dataset(), subject()});
    if (added.empty()) {
      draw({}, keepsZoom);
      return;
    }
    setProgress(Progress::Reading);
    m_describing.start(
        {}, [added](const Job& job) { return AddedKeys::describe(added, job); },
        [this, keepsZoom](std::vector<Focus> keys) { draw(std::move(keys), keepsZoom); }, reportFailure());
  }

  /// `keys` are the added ones.
  void draw(std::vector<Focus> keys, bool keepsZoom) {
    keys.insert(keys.begin(), {dataset(), subject()});
    addLines(keys);
    QCPRange extent = extentOf(subject().rows);
    for (const Focus& key : keys) extent.expand(extentOf(key.subject.rows));
    const QCPRange zoom = plot().xAxis->range();
    const bool staysZoomed = keepsZoom && !isAtHome();
    bound(plot().xAxis, extent, 4 * static_cast<double>(subject().rows.step));
    if (staysZoomed) plot().xAxis->setRange(zoom);
    recolour();
    viewportMoved();
  }

  void optionChanged(const QString& name) override {
    if (RangeOption::owns(name) || name == "log" || name == "hidden") return recolour();
    rebuild(true);
  }

  static std::int64_t lineCount(const Subject& shown) { return std::min(shown.columnCount(), kMostLines); }

  [[nodiscard]] QString nameOf(const Focus& key, std::int64_t line, bool isAlone) const {
    QString named = shown(printableUpTo(key.subject.columnName(line), 40));
    if (isAlone && !named.isEmpty()) return named;
    QString channel = key.subject.columnCount() > 1 ? "[:, " + shown(key.subject.columnLabel(line)) + "]" : "";
    if (isAlone) return channel.isEmpty() ? valueNoun(key.subject) : channel;
    if (!named.isEmpty()) channel = ": " + named;
    const QString owner = key.dataset == dataset() ? "" : workspace().nameOf(*key.dataset) + ": ";
    const QString name = owner + keyText(key.subject.selection.key);
    return fontMetrics().elidedText(name, Qt::ElideMiddle, fontMetrics().averageCharWidth() * 32) + channel;
  }

  void addLines(const std::vector<Focus>& keys) {
    const QString lanes = options().choice("lanes");
    std::int64_t total = 0;
    for (const Focus& key : keys) total += lineCount(key.subject);
    options().setShown("lanes", total > 1);
    m_lanes.setCount(
        static_cast<int>(lanes == "one" ? 1 : std::min(lanes == "keys" ? std::ssize(keys) : total, kMostLines)));
    m_lanes.setRowLabel(rowAxisLabel(subject()));
    // The values come first, so that their averages are drawn over them.
    for (const int window : std::set{1, options().number("average")}) {
      int number = 0;
      for (std::size_t k = 0; k < keys.size(); ++k) {
        Series& series = m_series.emplace_back();
        series.focus = keys[k];
        series.averageWindow = window;
        for (std::int64_t line = 0; line < lineCount(keys[k].subject); ++line, ++number) {
          const int lane = std::min(lanes == "keys" ? static_cast<int>(k) : number, m_lanes.count() - 1);
          Envelope* envelope = series.lines.emplace_back(new Envelope(m_lanes.xAxis(lane), m_lanes.yAxis(lane)));
          envelope->setName(nameOf(keys[k], line, keys.size() == 1));
          envelope->setProperty("number", number);
          envelope->setMarked(window == 1);
          envelope->setVisible(!hiddenLines().contains(envelope->name()));
          if (window == options().number("average")) envelope->addToLegend();
        }
      }
    }
    m_nanKey = addLegendKey("NaN");
    m_infinityKey = addLegendKey("inf");
  }

  QCPGraph* addLegendKey(const QString& name) {
    QCPGraph* key = plot().addGraph();
    key->setName(name);
    key->setLineStyle(QCPGraph::lsNone);
    return key;
  }

  [[nodiscard]] QStringList hiddenLines() const { return options().state()["hidden"].toStringList(); }

  void toggleLine(const QString& name) {
    QStringList hidden = hiddenLines();
    if (hidden.removeAll(name) == 0) hidden << name;
    for (const Series& series : m_series) {
      for (Envelope* line : series.lines) line->setVisible(!hidden.contains(line->name()));
    }
    options().change("hidden", hidden);
  }

  void viewportMoved() override {
    const bool holdsRange = std::exchange(m_followsCursor, false);
    for (Series& series : m_series) {
      const GridRequest request{.selection = series.focus.subject.selection,
                                .rows = positionsWithin(series.focus.subject.rows, plot().xAxis->range()),
                                .columns = {0, kMostLines},
                                .mostHeight = std::llround(2 * std::max(width(), 400) * devicePixelRatio()),
                                .mostWidth = kMostLines,
                                .columnLimit = kMostLines,
                                .averageWindow = series.averageWindow};
      // A pan or a zoom must not show a blank while the network is asked.
      if (series.whole && series.answer && !series.answer->coversRows(request.rows)) take(series, *series.whole, true);
      if (series.whole) setProgress(Progress::Partial);
      series.job.askWithDrafts(
          tr("Drawing"), series.focus.dataset, request,
          [this, &series, holdsRange](GridAnswer answer, bool) { take(series, std::move(answer), holdsRange); },
          reportFailure());
    }
    remark();
  }

  void take(Series& series, GridAnswer answer, bool holdsRange) {
    for (std::size_t i = 0; i < series.lines.size(); ++i)
      series.lines[i]->setCells(answer, static_cast<std::int64_t>(i), series.focus.subject.rows);
    if (series.focus.dataset->isRemote() && answer.fidelity == Fidelity::Exact &&
        answer.coversRows({0, series.focus.subject.rows.count}))
      series.whole.emplace(answer).fidelity = Fidelity::Coarse;
    series.answer = std::move(answer);
    if (!holdsRange) fitLanes();
    listMarks();
    const auto isExact = [](const Series& other) { return other.answer && other.answer->fidelity == Fidelity::Exact; };
    setProgress(std::ranges::all_of(m_series, isExact) ? Progress::Complete : Progress::Partial);
    redraw();
    remark();
  }

  void recolour() override {
    if (m_series.empty()) return;  // the added keys are still being described
    plot().legend->setTextColor(palette().text().color());
    for (int i = 0; i < plot().legend->itemCount(); ++i) {
      auto* entry = qobject_cast<QCPPlottableLegendItem*>(plot().legend->item(i));
      if (entry != nullptr && !entry->plottable()->visible()) entry->setTextColor(palette().placeholderText().color());
    }
    const bool averages = options().number("average") > 1;
    for (const Series& series : m_series) {
      const bool faint = averages && series.averageWindow == 1;
      for (Envelope* line : series.lines)
        line->setPen(QPen(withAlpha(seriesColour(line->property("number").toInt()), faint ? 0.25F : 1), 1.3));
    }
    for (const auto& [key, tone] : {std::pair{m_nanKey, Tone::Bad}, {m_infinityKey, Tone::Caution}})
      key->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssTriangleInverted, toneColour(tone), toneColour(tone), 8));
    fitLanes();
    redraw();
    remark();
  }

  /// What the lines on `axis` need: each its own usual range, so that a quiet channel makes no outlier of a lively one.
  [[nodiscard]] std::optional<ValueRange> rangeFor(const QCPAxis* axis, RangeMode mode, bool logarithmic) const {
    std::optional<ValueRange> wanted;
    const auto include = [&](ValueRange range) { wanted = wanted.value_or(range).joined(range); };
    for (const Series& series : m_series) {
      for (const Envelope* line : series.lines) {
        if (line->valueAxis() != axis || !line->visible()) continue;
        if (mode == RangeMode::Automatic && !logarithmic) {
          if (const auto usual = usualRange(line->cells())) include(*usual);
          continue;
        }
        for (const Extremes& cell : line->cells()) {
          for (const double end : {cell.min, cell.max}) {
            if (cell.hasFinite() && (!logarithmic || end > 0)) include({end, end});
          }
        }
      }
    }
    return wanted;
  }

  void fitLanes() {
    const RangeChoice choice = m_range->choice();
    const bool logarithmic = options().isOn("log");
    for (int lane = 0; lane < m_lanes.count(); ++lane) {
      QCPAxis* axis = m_lanes.yAxis(lane);
      const bool manual = choice.mode == RangeMode::Manual && (!logarithmic || choice.manual.low > 0);
      const ValueRange range =
          manual ? choice.manual : rangeFor(axis, choice.mode, logarithmic).value_or(ValueRange{1, 1});
      if (lane == 0) m_range->note(range);
      axis->setScaleType(logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
      axis->setTicker(logarithmic && range.high > 30 * range.low ? QSharedPointer<QCPAxisTickerLog>::create()
                                                                 : QSharedPointer<QCPAxisTicker>::create());
      axis->setRange(logarithmic ? QCPRange(std::max(range.low, 1e-249) / 1.2, plottable(range.high) * 1.2)
                                 : padded(range, manual ? 0 : 0.06));
    }
  }

  void listMarks() {
    Extremes all;
    for (const Series& series : m_series) {
      if (series.answer && series.averageWindow == 1) all.merge(series.answer->grid.overall());
    }
    for (const auto& [key, seen] : {std::pair{m_nanKey, all.hasNan}, {m_infinityKey, all.hasInfinity}}) {
      if (seen) {
        key->addToLegend();
      } else {
        key->removeFromLegend();
      }
    }
  }

  [[nodiscard]] double cursorCoordinate() const { return static_cast<double>(subject().rows.rowAt(position())); }

  void followCursor() override {
    m_followsCursor = true;
    reveal(plot().xAxis, cursorCoordinate());
    m_followsCursor = false;
    redrawOverlay();
  }

  void clickedAt(QPoint pixel) override {
    pickPosition(subject().rows.positionOf(std::llround(coordinatesOf(pixel).x())));
  }

  /// A line from `top` to `bottom` in each column of pixels that has such a row.
  void paintMarks(QCPPainter& painter, Mark mark, int top, int bottom) const {
    const RowAxis& rows = subject().rows;
    int lastX = -1;
    const MarkedRows& marked = workspace().marks(workspace().placeOf(dataset()), mark);
    if (marked.environment && rows.environment != marked.environment) return;
    for (const std::int64_t each : marked.rows) {
      const auto row = static_cast<double>(each);
      const int x = plot().xAxis->range().contains(row) ? qRound(plot().xAxis->coordToPixel(row)) : lastX;
      if (std::exchange(lastX, x) != x) painter.drawLine(QLineF(x, top, x, bottom));
    }
  }

  void paintOverlay(QCPPainter& painter) override {
    const QRect area = m_lanes.area();
    painter.setClipRect(area);
    if (subject().rows.linked && workspace().placeOf(dataset()) >= 0) {
      painter.setPen(withAlpha(palette().text().color(), 0.25F));
      paintMarks(painter, Mark::EpisodeStart, area.top(), area.bottom());
      painter.setPen(QPen(toneColour(Tone::Good), 3));
      paintMarks(painter, Mark::Found, area.bottom() - 10, area.bottom());
    }
    const double x = plot().xAxis->coordToPixel(cursorCoordinate());
    painter.setPen(cursorPen());
    if (plot().xAxis->range().contains(cursorCoordinate())) painter.drawLine(QLineF(x, area.top(), x, area.bottom()));
    const QCPAxisRect* lane = pointer() ? plot().axisRectAt(*pointer()) : nullptr;
    if (lane == nullptr) return;
    const QPoint at = *pointer();
    painter.setPen(withAlpha(palette().text().color(), 0.3F));
    painter.drawLine(QLineF(at.x(), area.top(), at.x(), area.bottom()));
    painter.drawLine(QLineF(area.left(), at.y(), area.right(), at.y()));
    const QString level = numberText(lane->axis(QCPAxis::atLeft)->pixelToCoord(at.y()), 4);
    QRect tag = fontMetrics().boundingRect(level).adjusted(-4, -1, 4, 1);
    tag.moveBottomLeft({area.left() + 1, std::max(at.y() - 1, area.top() + tag.height())});
    painter.fillRect(tag, palette().window());
    painter.setPen(palette().text().color());
    painter.drawText(tag, Qt::AlignCenter, level);
  }

  [[nodiscard]] QString readOut(double x) const {
    QString where;
    QStringList values;
    for (const Series& series : m_series) {
      const RowAxis& rows = series.focus.subject.rows;
      const auto cellRow = series.answer ? cellRowAt(*series.answer, rows, x) : std::nullopt;
      if (!cellRow) continue;
      if (where.isEmpty()) where = rowsText(rows, positionsOf(*series.answer, *cellRow));
      QStringList cells;
      for (std::int64_t line = 0; line < series.answer->grid.width; ++line)
        cells << extremesText(series.answer->grid.at(*cellRow, line));
      values << (series.averageWindow > 1 ? tr("average ") : QString()) + cells.join(",  ");
    }
    return values.isEmpty() ? QString() : where + ":  " + values.join("  |  ");
  }

  [[nodiscard]] QString offScaleNote() const {
    Extremes beyond;
    for (const Series& series : m_series) {
      for (const Envelope* line : series.lines) {
        for (const Extremes& cell : line->cells()) {
          if (cell.max > line->valueAxis()->range().upper && line->visible()) beyond.add(cell.max);
          if (cell.min < line->valueAxis()->range().lower && line->visible()) beyond.add(cell.min);
        }
      }
    }
    return beyond.hasFinite() ? tr("Arrows mark values off the scale: %1. ").arg(extremesText(beyond)) : QString();
  }

  void remark() override {
    if (m_series.empty()) return;
    const std::optional<GridAnswer>& answer = m_series.front().answer;
    if (!answer) return emit remarked({});
    if (answer->fidelity == Fidelity::Sampled)
      return emit remarked(tr("Drawn from a sample while every value is read…"));
    if (const QString text = pointer() ? readOut(coordinatesOf(*pointer()).x()) : ""; !text.isEmpty())
      return emit remarked(text);
    QString text = offScaleNote();
    if (subject().columnCount() > kMostLines) {
      text += tr("The first %1 of %2 channels; choose others with an index. ")
                  .arg(countText(kMostLines), countText(subject().columnCount()));
    }
    if (answer->grid.rowStep > 1)
      text += tr("Lowest to highest of every %1 rows.").arg(countText(answer->grid.rowStep));
    emit remarked(text.isEmpty() ? tr("Scroll to zoom, drag to pan, double-click to fit, click to pick a row.") : text);
  }

  Lanes m_lanes;
  AddedKeys* m_added;
  std::optional<RangeOption> m_range;
  std::list<Series> m_series;
  LatestJob m_describing;
  QCPGraph* m_nanKey = nullptr;
  QCPGraph* m_infinityKey = nullptr;
  bool m_followsCursor = false;  // the viewport is moving for playback, during which the value range holds still
};

int lineScore(const Subject& subject) {
  if (!subject.readable || subject.rows.count < 2) return 0;
  constexpr std::int64_t kFewRows = 16;
  return subject.columnCount() <= kMostLines && subject.rows.count > kFewRows ? 60 : 5;
}

}  // namespace

const ViewKind kLineView{"line", QT_TR_NOOP("Line"), lineScore, makeView<LineView>};

}  // namespace tdscope::ui
