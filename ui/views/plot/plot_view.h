#pragma once
#include <qcustomplot.h>

#include "ui/views/view.h"

namespace tdscope::ui {

/// A view that is one QCustomPlot, in the palette's colours. Dragging pans, the wheel zooms, a double click fits.
class PlotView : public View {
 public:
  explicit PlotView(QWidget* parent);

  void print(QPagedPaintDevice& page) override;

 protected:
  [[nodiscard]] QCustomPlot& plot() const { return *m_plot; }
  /// Lets the user pan and zoom these directions. viewportMoved() follows each change.
  void navigate(Qt::Orientations directions);
  /// Shows all of `limits` on an axis, and keeps the user within them from now on.
  void bound(QCPAxis* axis, QCPRange limits, double narrowest);
  /// Makes the ticks whole numbers, written in full.
  static void countAlong(QCPAxis* axis);
  void styleAxis(QCPAxis* axis) const;
  void redraw() { m_plot->replot(QCustomPlot::rpQueuedReplot); }
  /// QCustomPlot ignores a range that is empty or reaches past 1e250.
  [[nodiscard]] static double plottable(double value) { return std::clamp(value, -1e249, 1e249); }
  [[nodiscard]] static QCPRange padded(double low, double high, double margin);

  virtual void viewportMoved() = 0;
  virtual void clickedAt(QPointF /*coordinates*/) {}
  /// Null once the pointer has left.
  virtual void hoveredAt(std::optional<QPointF> coordinates) = 0;
  /// Draws the last answer again, in the current palette.
  virtual void recolour() = 0;

  bool eventFilter(QObject* watched, QEvent* event) override;
  void changeEvent(QEvent* event) override;

 private:
  struct Bounds {
    QCPRange limits;
    double narrowest = 0;
  };
  void applyPalette();
  void keepInBounds(QCPAxis* axis, const QCPRange& wanted, const QCPRange& before);
  [[nodiscard]] std::optional<QPointF> coordinatesAt(QPoint pixel) const;

  QCustomPlot* m_plot;
  std::map<QCPAxis*, Bounds> m_bounds;
  QPoint m_pressedAt;
};

}  // namespace tdscope::ui
