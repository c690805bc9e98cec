#pragma once
#include <qcustomplot.h>

#include "core/vocabulary/requests/grid.h"
#include "core/vocabulary/subject.h"

namespace tdscope::ui {

/// One channel as a line that spans, in every pixel, the lowest to the highest value under it. It marks NaN, infinity
/// and what is off the scale. It paints spans of pixels, which is many times quicker than QCPGraph's zigzag.
class Envelope final : public QCPAbstractPlottable {
 public:
  using QCPAbstractPlottable::QCPAbstractPlottable;

  void setCells(const GridAnswer& answer, std::int64_t column, const RowAxis& rows);
  [[nodiscard]] const std::vector<Extremes>& cells() const { return m_cells; }
  void setMarked(bool marked) { m_marked = marked; }

  // It takes no part in selection or in fitting the axes.
  double selectTest(const QPointF& /*at*/, bool /*onlySelectable*/, QVariant* /*details*/) const override { return -1; }
  QCPRange getKeyRange(bool& found, QCP::SignDomain /*domain*/) const override { return found = false, QCPRange(); }
  QCPRange getValueRange(bool& found, QCP::SignDomain domain, const QCPRange& /*keys*/) const override {
    return getKeyRange(found, domain);
  }

 private:
  void draw(QCPPainter* painter) override;
  void drawLegendIcon(QCPPainter* painter, const QRectF& area) const override;
  void drawSpans(QCPPainter& painter, Range cells) const;
  void drawPoints(QCPPainter& painter, Range cells) const;
  void drawMarks(QCPPainter& painter, Range cells) const;
  /// The left edge of a cell, which may be a fraction.
  [[nodiscard]] double xOf(double cell) const { return mKeyAxis->coordToPixel(m_start + cell * m_cellSize); }
  [[nodiscard]] double yOf(double value) const;

  std::vector<Extremes> m_cells;
  double m_start = 0;
  double m_cellSize = 1;
  bool m_isReduced = false;  // a cell covers many values
  bool m_marked = true;
};

}  // namespace tdscope::ui
