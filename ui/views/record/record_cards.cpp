#include "ui/views/record/record_cards.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/views/image/picture_canvas.h"
#include "ui/views/wording.h"

namespace tdscope::ui {
namespace {

constexpr int kCardGap = 8;
constexpr int kCardPadding = 7;
constexpr int kTextFlags = Qt::AlignTop | Qt::TextWordWrap;

QString spokenText(const RecordField& field) {
  QStringList numbers;
  for (const Scalar& number : field.numbers) numbers << shown(formatBriefly(number));
  if (field.picture) numbers << RecordCards::tr("picture");
  if (!field.envelope.empty()) numbers << extremesText(overallOf(field.envelope));
  return keyText(field.key) + ": " + numbers.join(", ") + QString::fromStdString(field.text);
}

/// The scale is that of a sample of the rows, so a value a little beyond it is nothing unusual.
bool isSpike(const RecordField& field, double value) {
  const double slack = (field.scale.high - field.scale.low) / 4;
  return std::isfinite(value) && (value > field.scale.high + slack || value < field.scale.low - slack);
}

bool hasSpike(const RecordField& field) {
  const Extremes all = overallOf(field.envelope);
  return isSpike(field, all.min) || isSpike(field, all.max) ||
         std::ranges::any_of(field.numbers, [&](const Scalar& number) { return isSpike(field, toDouble(number)); });
}

/// An arrowhead whose tip is at `tip`, and which points along the unit vector `way`.
void paintSpikeMark(QPainter& painter, QPointF tip, QPointF way) {
  const QPointF across(way.y() * 5, way.x() * 5);
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(toneColour(Tone::Caution));
  painter.drawPolygon(QPolygonF{tip, tip - 8 * way + across, tip - 8 * way - across});
  painter.restore();
}

void paintEnvelope(QPainter& painter, const RecordField& field, const QRectF& area) {
  const double pitch = area.width() / static_cast<double>(field.envelope.size());
  const auto y = [&](double value) { return area.bottom() - field.scale.shareOf(value, 0) * area.height(); };
  double x = area.left();
  for (const Extremes& cell : field.envelope) {
    const double width = pitch > 3 ? pitch - 1 : pitch;
    if (cell.hasFinite()) {
      const double top = y(std::max(cell.max, 0.0));
      painter.fillRect(
          QRectF(x, top, width, std::max(y(std::min(cell.min, 0.0)) - top, 1.0)),
          isSpike(field, cell.max) || isSpike(field, cell.min) ? toneColour(Tone::Caution) : seriesColour(0));
      if (cell.max > field.scale.high && isSpike(field, cell.max))
        paintSpikeMark(painter, {x + width / 2, area.top() - 5}, {0, -1});
      if (cell.min < field.scale.low && isSpike(field, cell.min))
        paintSpikeMark(painter, {x + width / 2, area.bottom() + 5}, {0, 1});
    }
    if (cell.hasNan || cell.hasInfinity)
      painter.fillRect(QRectF(x, area.top(), width, area.height()), toneColour(Tone::Bad));
    x += pitch;
  }
}

}  // namespace

RecordCards::RecordCards(QWidget* parent) : QWidget(parent) {
  setObjectName("recordCards");
  setAttribute(Qt::WA_OpaquePaintEvent);
}

void RecordCards::setRecord(Record record) {
  m_cards.clear();
  QStringList spoken;
  for (RecordField& field : record.fields) {
    spoken << spokenText(field) + (hasSpike(field) ? tr(", off the scale") : QString());
    const QImage image = field.picture ? takeImage(*field.picture) : QImage();
    m_cards.push_back({std::move(field), image});
  }
  setAccessibleDescription(spoken.join('\n'));
  layOut();
}

QRect RecordCards::areaOf(const Key& key) const {
  const auto card = std::ranges::find_if(m_cards, [&](const Card& each) { return each.field.key == key; });
  return card != m_cards.end() ? card->area : QRect();
}

bool RecordCards::isLongText(const RecordField& field, int width) const {
  return std::ssize(field.text) * fontMetrics().averageCharWidth() > 3 * width;
}

int RecordCards::bodyHeight(const Card& card, int width) const {
  constexpr int kMostTextLines = 60;
  const RecordField& field = card.field;
  if (field.picture) return std::clamp(card.image.height() * width / card.image.width(), 1, std::max(width, 1));
  if (!field.envelope.empty()) return 3 * lineHeight();
  if (!field.numbers.empty()) return static_cast<int>(field.numbers.size()) * lineHeight();
  const QRect room(0, 0, width, kMostTextLines * fontMetrics().height());
  return std::min(fontMetrics().boundingRect(room, kTextFlags, QString::fromStdString(field.text)).height(),
                  room.height());
}

void RecordCards::layOut() {
  const int narrowest = fontMetrics().averageCharWidth() * 36;
  std::vector<int> bottoms(static_cast<std::size_t>(std::max(width() / (narrowest + kCardGap), 1)), kCardGap);
  const int pitch = (width() - kCardGap) / static_cast<int>(bottoms.size());
  for (Card& card : m_cards) {
    if (isLongText(card.field, pitch)) continue;
    const auto column = std::ranges::min_element(bottoms);
    const int inner = std::max(pitch - kCardGap - 2 * kCardPadding, 1);
    card.area = {kCardGap + static_cast<int>(column - bottoms.begin()) * pitch, *column, pitch - kCardGap,
                 lineHeight() + bodyHeight(card, inner) + 2 * kCardPadding};
    *column = card.area.bottom() + kCardGap;
  }
  // Long texts have the whole width, below the rest.
  int bottom = std::ranges::max(bottoms);
  for (Card& card : m_cards) {
    if (!isLongText(card.field, pitch)) continue;
    const int outer = pitch * static_cast<int>(bottoms.size()) - kCardGap;
    card.area = {kCardGap, bottom, outer,
                 lineHeight() + bodyHeight(card, std::max(outer - 2 * kCardPadding, 1)) + 2 * kCardPadding};
    bottom = card.area.bottom() + kCardGap;
  }
  setMinimumHeight(bottom);
  update();
}

void RecordCards::resizeEvent(QResizeEvent* /*event*/) { layOut(); }

void RecordCards::mouseDoubleClickEvent(QMouseEvent* event) {
  const auto card = std::ranges::find_if(m_cards, [&](const Card& each) { return each.area.contains(event->pos()); });
  if (card != m_cards.end()) emit activated(Key(card->field.key));
}

void RecordCards::paintEvent(QPaintEvent* event) {
  QPainter painter(this);
  painter.fillRect(event->rect(), palette().base());
  for (const Card& card : m_cards) {
    if (card.area.intersects(event->rect())) paintCard(painter, card);
  }
}

void RecordCards::paintCard(QPainter& painter, const Card& card) const {
  const RecordField& field = card.field;
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(withAlpha(palette().text().color(), 0.055F));
  painter.drawRoundedRect(card.area, 5, 5);
  painter.setRenderHint(QPainter::Antialiasing, false);

  const QRect inner = card.area.adjusted(kCardPadding, kCardPadding, -kCardPadding, -kCardPadding);
  const QRect body = inner.adjusted(0, lineHeight(), 0, 0);
  const QString shape = field.numbers.size() != 1 && !field.shape.empty() ? "  " + shown(formatShape(field.shape)) : "";
  painter.setPen(palette().placeholderText().color());
  painter.drawText(inner, Qt::AlignRight, shape);
  painter.setPen(palette().text().color());
  painter.drawText(inner, Qt::AlignLeft,
                   fontMetrics().elidedText(keyText(field.key), Qt::ElideMiddle,
                                            inner.width() - fontMetrics().horizontalAdvance(shape)));
  if (field.picture) {
    QRect place({}, card.image.size().scaled(body.size(), Qt::KeepAspectRatio));
    place.moveCenter(body.center());
    painter.drawImage(place, card.image);
  } else if (!field.envelope.empty()) {
    paintEnvelope(painter, field, body.adjusted(0, 0, 0, -lineHeight()));
    painter.setPen(palette().placeholderText().color());
    const Extremes all = overallOf(field.envelope);
    if (hasSpike(field)) painter.setPen(toneColour(Tone::Caution));
    painter.drawText(body, Qt::AlignBottom, extremesText(all) + (hasSpike(field) ? tr(", off the scale") : QString()));
  } else if (!field.numbers.empty()) {
    paintNumbers(painter, field, body);
  } else {
    if (field.kind == NodeKind::Damaged) painter.setPen(toneColour(Tone::Bad));
    painter.drawText(body, kTextFlags, QString::fromStdString(field.text));
  }
}

void RecordCards::paintNumbers(QPainter& painter, const RecordField& field, QRect body) const {
  int width = fontMetrics().horizontalAdvance("-0.000e+00");
  for (const Scalar& number : field.numbers)
    width = std::max(width, fontMetrics().horizontalAdvance(shown(formatBriefly(number, 4))));
  body.setHeight(lineHeight());
  for (const Scalar& number : field.numbers) {
    const double value = toDouble(number);
    const QString text = shown(formatBriefly(number, 4));
    painter.setPen(std::isfinite(value) ? palette().text().color() : toneColour(Tone::Bad));

    painter.drawText(QRect(body.topLeft(), QSize(width, body.height())), Qt::AlignRight | Qt::AlignVCenter, text);
    const QRectF track = body.adjusted(width + 8, 5, 0, -5);
    if (track.width() > 0) {
      painter.fillRect(track, withAlpha(palette().text().color(), 0.08F));
      const double zero = track.left() + field.scale.shareOf(0, 0) * track.width();
      const double end = track.left() + field.scale.shareOf(value, 0) * track.width();
      const QRectF bar(std::min(zero, end), track.top(), std::max(std::abs(end - zero), 1.0), track.height());
      if (std::isfinite(value)) {
        painter.fillRect(bar, isSpike(field, value) ? toneColour(Tone::Caution) : seriesColour(0));
        const double way = value > field.scale.high ? 1 : -1;
        if (isSpike(field, value)) paintSpikeMark(painter, {end + 7 * way, track.center().y()}, {way, 0});
      } else {
        painter.fillRect(track, toneColour(Tone::Bad));
      }
    }
    body.translate(0, lineHeight());
  }
}

}  // namespace tdscope::ui
