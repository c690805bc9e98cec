#include "ui/views/picture_canvas.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace tdscope::ui {

PictureCanvas::PictureCanvas(QWidget* parent) : QWidget(parent) {
  setObjectName("canvas");
  setMouseTracking(true);
}

void PictureCanvas::setImage(QImage image) {
  if (image.size() != m_image.size()) {
    m_zoom = 1;
    m_pan = {};
  }
  m_image = std::move(image);
  update();
}

QRectF PictureCanvas::imageRect() const {
  constexpr double kMargin = 24;
  const double fit = std::min((width() - kMargin) / m_image.width(), (height() - kMargin) / m_image.height());
  QRectF place({}, QSizeF(m_image.size()) * (fit >= 2 ? std::floor(fit) : fit) * m_zoom);
  place.moveCenter(QRectF(rect()).center() + m_pan);
  return place;
}

std::optional<QPoint> PictureCanvas::hoveredPixel() const {
  if (!m_pointer || m_image.isNull()) return std::nullopt;
  const QRectF place = imageRect();
  if (place.isEmpty()) return std::nullopt;
  const QPointF at = (*m_pointer - place.topLeft()) * (m_image.width() / place.width());
  const QPoint pixel(static_cast<int>(std::floor(at.x())), static_cast<int>(std::floor(at.y())));
  return m_image.rect().contains(pixel) ? std::optional(pixel) : std::nullopt;
}

void PictureCanvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  if (m_image.isNull()) return;
  const QRectF place = imageRect();
  painter.setRenderHint(QPainter::SmoothPixmapTransform, place.width() < m_image.width());
  painter.drawImage(place, m_image);
}

void PictureCanvas::wheelEvent(QWheelEvent* event) {
  constexpr double kMostZoom = 128;
  const double zoom = std::clamp(m_zoom * std::pow(1.002, event->angleDelta().y()), 1.0, kMostZoom);
  const QPointF fromCentre = event->position() - QRectF(rect()).center();
  m_pan = zoom == 1 ? QPointF() : fromCentre - (fromCentre - m_pan) * (zoom / m_zoom);
  m_zoom = zoom;
  update();
}

void PictureCanvas::mouseMoveEvent(QMouseEvent* event) {
  if (m_pointer && m_zoom > 1 && event->buttons().testFlag(Qt::LeftButton)) {
    m_pan += event->position() - *m_pointer;
    update();
  }
  m_pointer = event->position();
  emit hoverMoved();
}

void PictureCanvas::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
  m_zoom = 1;
  m_pan = {};
  update();
}

void PictureCanvas::leaveEvent(QEvent* /*event*/) {
  m_pointer.reset();
  emit hoverMoved();
}

}  // namespace tdscope::ui
