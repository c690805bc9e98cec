#pragma once
#include <QImage>
#include <QWidget>

#include <optional>

namespace tdscope::ui {

/// An image fitted to the widget, with square pixels. The wheel zooms, dragging pans, a double click fits.
class PictureCanvas final : public QWidget {
  Q_OBJECT
 public:
  explicit PictureCanvas(QWidget* parent);

  [[nodiscard]] const QImage& image() const { return m_image; }
  /// Keeps the zoom if the size is the same.
  void setImage(QImage image);
  [[nodiscard]] std::optional<QPoint> hoveredPixel() const;

 signals:
  void hoverMoved();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  [[nodiscard]] QRectF imageRect() const;

  QImage m_image;
  double m_zoom = 1;
  QPointF m_pan;
  std::optional<QPointF> m_pointer;
};

}  // namespace tdscope::ui
