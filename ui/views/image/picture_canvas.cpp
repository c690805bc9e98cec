#include "ui/views/image/picture_canvas.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

#include "ui/common/theme.h"

namespace tdscope::ui {

QImage takeImage(Picture& picture) {
  using Argb = std::vector<std::uint32_t>;
  auto* pixels = new Argb(std::move(picture.pixels.argb));
  // An opaque image is drawn several times as fast.
  const bool opaque = std::ranges::all_of(*pixels, [](std::uint32_t pixel) { return pixel >= 0xFF000000U; });
  return {reinterpret_cast<uchar*>(pixels->data()),
          static_cast<int>(picture.pixels.width),
          static_cast<int>(picture.pixels.height),
          opaque ? QImage::Format_RGB32 : QImage::Format_ARGB32,
          [](void* held) { delete static_cast<Argb*>(held); },
          pixels};
}

PictureCanvas::PictureCanvas(QWidget* parent) : QWidget(parent) {
  setObjectName("canvas");
  setMouseTracking(true);
  setAttribute(Qt::WA_OpaquePaintEvent);
}

void PictureCanvas::setImage(QImage image) {
  if (image.size() != m_image.size() && !image.isNull()) {
    m_zoom = 1;
    m_pan = {};
  }
  m_image = std::move(image);
  setDetail({}, {});
}

void PictureCanvas::setDetail(QImage detail, const QRectF& place) {
  m_detail = std::move(detail);
  m_detailPlace = place;
  update();
}

void PictureCanvas::setFramed(const QRect& place) {
  if (std::exchange(m_framed, place) != place) update();
}

QTransform PictureCanvas::placement() const {
  constexpr double kMargin = 16;
  const double fit =
      std::max(std::min((width() - kMargin) / m_image.width(), (height() - kMargin) / m_image.height()), 1e-6);
  const double scale = (fit >= 3 ? std::floor(fit) : fit) * m_zoom;
  const QPointF corner = QRectF(rect()).center() + m_pan - QRectF(m_image.rect()).center() * scale;
  return QTransform::fromTranslate(std::round(corner.x()), std::round(corner.y())).scale(scale, scale);
}

QRectF PictureCanvas::visiblePart() const {
  return m_image.isNull() ? QRectF() : placement().inverted().mapRect(QRectF(rect())).intersected(m_image.rect());
}

std::optional<QPoint> PictureCanvas::hoveredPixel() const {
  if (!m_pointer || m_image.isNull()) return std::nullopt;
  const QPointF at = placement().inverted().map(*m_pointer);
  const QPoint pixel(static_cast<int>(std::floor(at.x())), static_cast<int>(std::floor(at.y())));
  return m_image.rect().contains(pixel) ? std::optional(pixel) : std::nullopt;
}

void PictureCanvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  if (m_image.isNull()) return;
  const QTransform toWidget = placement();
  const QRect part = visiblePart().toAlignedRect();
  painter.setRenderHint(QPainter::SmoothPixmapTransform, toWidget.m11() * devicePixelRatio() < 1);
  painter.drawImage(toWidget.mapRect(QRectF(part)), m_image, part);
  if (!m_detail.isNull()) painter.drawImage(toWidget.mapRect(m_detailPlace), m_detail);
  // Or a white picture would have no edge on a white base.
  painter.setPen(withAlpha(palette().text().color(), 0.25F));
  painter.drawRect(toWidget.mapRect(QRectF(m_image.rect())).adjusted(-1, -1, 0, 0));
  painter.setPen(QPen(seriesColour(1), 2));
  if (m_framed.isValid()) painter.drawRect(toWidget.mapRect(QRectF(m_framed)));
}

void PictureCanvas::zoomBy(double factor, QPointF centre) {
  constexpr double kMostZoom = 4096;
  const double zoom = std::clamp(m_zoom * factor, 1.0, kMostZoom);
  const QPointF fromCentre = centre - QRectF(rect()).center();
  m_pan = zoom == 1 ? QPointF() : fromCentre - (fromCentre - m_pan) * (zoom / m_zoom);
  m_zoom = zoom;
  panBy({});
}

void PictureCanvas::panBy(QPointF distance) {
  if (m_zoom > 1) m_pan += distance;
  update();
  emit viewportMoved();
}

void PictureCanvas::wheelEvent(QWheelEvent* event) {
  zoomBy(std::pow(1.002, event->angleDelta().y()), event->position());
}

void PictureCanvas::mousePressEvent(QMouseEvent* event) { m_pointer = m_pressedAt = event->position(); }

void PictureCanvas::mouseMoveEvent(QMouseEvent* event) {
  if (m_pointer && event->buttons().testFlag(Qt::LeftButton)) panBy(event->position() - *m_pointer);
  m_pointer = event->position();
  emit hoverMoved();
}

void PictureCanvas::mouseReleaseEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton && (event->position() - m_pressedAt).manhattanLength() <= 3) emit clicked();
}

void PictureCanvas::mouseDoubleClickEvent(QMouseEvent* /*event*/) { zoomBy(0, {}); }

void PictureCanvas::keyPressEvent(QKeyEvent* event) {
  const auto move = [&](int across, int down) {
    constexpr int kPanPixels = 48;
    if (event->modifiers().testFlag(Qt::ShiftModifier)) return panBy(QPointF(across, down) * -kPanPixels);
    emit stepped(across + down);
  };
  switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoomBy(2, rect().center());
    case Qt::Key_Minus: return zoomBy(0.5, rect().center());
    case Qt::Key_0:
    case Qt::Key_Home: return zoomBy(0, {});
    case Qt::Key_Left: return move(-1, 0);
    case Qt::Key_Right: return move(1, 0);
    case Qt::Key_Up: return move(0, -1);
    case Qt::Key_Down: return move(0, 1);
    default: QWidget::keyPressEvent(event);
  }
}

void PictureCanvas::leaveEvent(QEvent* /*event*/) {
  m_pointer.reset();
  emit hoverMoved();
}

}  // namespace tdscope::ui
