#pragma once
#include <qcustomplot.h>

#include <functional>

namespace tdscope::ui {

/// Something drawn on a layer of a plot by a function, in pixels. The plot owns it.
class Sketch final : public QCPLayerable {
 public:
  using Draw = std::function<void(QCPPainter&)>;

  Sketch(QCustomPlot& plot, const QString& layerName, Draw drawing)
      : QCPLayerable(&plot, layerName), m_draw(std::move(drawing)) {}

 private:
  void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
  void draw(QCPPainter* painter) override { m_draw(*painter); }

  Draw m_draw;
};

}  // namespace tdscope::ui
