#pragma once
#include <QImage>
#include <QWidget>

#include <optional>

#include "core/vocabulary/results/picture.h"

namespace tdscope::ui {

/// The picture's own pixels, which the image takes over.
[[nodiscard]] QImage takeImage(Picture& picture);

/// An image fitted to the widget, with square pixels. The wheel zooms, dragging pans and a double click fits; so do
/// + and -, Shift with an arrow, and 0.
class PictureCanvas final : public QWidget {
  Q_OBJECT
 public:
  explicit PictureCanvas(QWidget* parent);

  [[nodiscard]] const QImage& image() const { return m_image; }
  /// Keeps the zoom if the size is the same.
  void setImage(QImage image);
  /// A sharper image, drawn over `place`. Places are in the pixels of the main image.
  void setDetail(QImage detail, const QRectF& place);
  void setFramed(const QRect& place);
  [[nodiscard]] QRectF visiblePart() const;
  [[nodiscard]] std::optional<QPoint> hoveredPixel() const;

 signals:
  void hoverMoved();
  void viewportMoved();
  void clicked();
  /// By an arrow key.
  void stepped(int direction);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  /// From the image's pixels to the widget's.
  [[nodiscard]] QTransform placement() const;
  void zoomBy(double factor, QPointF centre);
  void panBy(QPointF distance);

  QImage m_image;
  QImage m_detail;
  QRectF m_detailPlace;
  QRect m_framed;
  double m_zoom = 1;
  QPointF m_pan;
  QPointF m_pressedAt;
  std::optional<QPointF> m_pointer;
};

}  // namespace tdscope::ui
