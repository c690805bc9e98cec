#pragma once
#include <qcustomplot.h>

#include "core/vocabulary/results/value_range.h"
#include "ui/common/colour_map.h"
#include "ui/views/view.h"

namespace tdscope::ui {

/// A view that is one QCustomPlot, in the palette's colours. Dragging pans, the wheel zooms and a double click fits; so
/// do Shift with an arrow, + and -, and 0. The arrows alone move the row cursor.
class PlotView : public View {
 public:
  PlotView(Workspace& workspace, QWidget* parent);

  void print(QPagedPaintDevice& page) override;

  /// QCustomPlot ignores a range that is empty or reaches past 1e250.
  [[nodiscard]] static double plottable(double value) { return std::clamp(value, -kLargestPlotted, kLargestPlotted); }
  [[nodiscard]] static QCPRange padded(ValueRange range, double margin);
  /// Makes the ticks whole numbers, written in full.
  static void countAlong(QCPAxis* axis);
  static void styleAxis(QCPAxis* axis);

 protected:
  [[nodiscard]] QCustomPlot& plot() const { return *m_plot; }
  /// Lets the user pan and zoom these directions. viewportMoved() follows each change.
  void navigate(Qt::Orientations directions);
  /// Shows `home` on an axis, by default all of `limits`, and keeps the user within the limits from now on. A
  /// newer snapshot keeps the user's zoom instead.
  void bound(QCPAxis* axis, QCPRange limits, double narrowest, std::optional<QCPRange> home = std::nullopt);
  [[nodiscard]] bool isAtHome() const;
  /// Moves the axis, if need be, so that `coordinate` is in sight.
  void reveal(QCPAxis* axis, double coordinate);
  /// A colour bar to the right of the plot.
  [[nodiscard]] QCPColorScale* addColourScale();
  [[nodiscard]] static QCPColorGradient gradientOf(ColourMap map, const QColor& nanColour);
  /// In device-independent pixels. It is right before the first paint, too.
  [[nodiscard]] QSize dataArea() const;

  void redraw() { m_plot->replot(QCustomPlot::rpQueuedReplot); }
  /// Redraws only what paintOverlay() draws, which is cheap.
  void redrawOverlay();
  /// Where the pointer is, while it is over the data.
  [[nodiscard]] std::optional<QPoint> pointer() const { return m_pointer; }
  [[nodiscard]] QPointF coordinatesOf(QPoint pixel) const;
  [[nodiscard]] QPen cursorPen() const;

  virtual void viewportMoved() = 0;
  virtual void clickedAt(QPoint /*pixel*/) {}
  /// Say what is under pointer(), or else what is drawn.
  virtual void remark() = 0;
  /// Draws the last answer again, in the current palette.
  virtual void recolour() = 0;
  virtual void paintOverlay(QCPPainter& /*painter*/) {}

  bool eventFilter(QObject* watched, QEvent* event) override;
  void changeEvent(QEvent* event) override;

 private:
  struct Bounds {
    QCPRange limits;
    double narrowest = 0;
    QCPRange home;
  };
  void applyPalette();
  void keepInBounds(QCPAxis* axis, const QCPRange& wanted, const QCPRange& before);
  void movePointer(std::optional<QPoint> pixel);
  void goHome();
  bool handleKey(const QKeyEvent& event);

  QCustomPlot* m_plot;
  std::map<QCPAxis*, Bounds> m_bounds;
  QPoint m_pressedAt;
  std::optional<QPoint> m_pointer;
  QTimer m_resized{this};
};

}  // namespace tdscope::ui
