#include "ui/views/tokens/token_flow.h"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

#include "ui/common/theme.h"

namespace tdscope::ui {
namespace {

constexpr int kFlowMargin = 8;

}  // namespace

TokenFlow::TokenFlow(QWidget* parent) : QAbstractScrollArea(parent) {
  setObjectName("tokenFlow");
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);  // or its coming would narrow the lines it came for
  viewport()->setMouseTracking(true);
}

void TokenFlow::setTokens(std::vector<Token> tokens, std::optional<std::size_t> marked, bool keepsPlace) {
  constexpr int kNarrowest = 5;  // the first bytes of a character have no text, but do have values
  m_tokens = std::move(tokens);
  m_marked = marked < m_tokens.size() ? marked : std::nullopt;
  const QFontMetrics metrics = fontMetrics();
  QHash<QString, int> widths;
  for (Token& token : m_tokens) {
    int& width = widths[token.text];
    if (width == 0) width = std::max(metrics.horizontalAdvance(token.text) + 1, kNarrowest);
    token.width = width;
  }
  layOut();
  if (keepsPlace && !m_marked) return;
  const auto first = std::ranges::find(m_tokens, false, &Token::isDimmed);
  verticalScrollBar()->setValue(
      first != m_tokens.end() ? m_places[static_cast<std::size_t>(first - m_tokens.begin())].y() : 0);
  if (m_marked) bringIntoSight(*m_marked);
}

void TokenFlow::layOut() {
  const int right = viewport()->width() - kFlowMargin;
  m_places.clear();
  QPoint next(kFlowMargin, 0);
  for (const Token& token : m_tokens) {
    if (next.x() > kFlowMargin && next.x() + token.width > right) next = {kFlowMargin, next.y() + 1};
    m_places.push_back(next);
    next = token.endsLine ? QPoint(kFlowMargin, next.y() + 1) : next + QPoint(token.width, 0);
  }
  const int linesInSight = std::max((viewport()->height() - kFlowMargin) / lineHeight(), 1);
  verticalScrollBar()->setRange(0, std::max(next.y() + 1 - linesInSight, 0));
  verticalScrollBar()->setPageStep(linesInSight);
  viewport()->update();
}

void TokenFlow::bringIntoSight(std::size_t token) {
  QScrollBar& bar = *verticalScrollBar();
  const int line = m_places[token].y();
  if (line < bar.value() || line >= bar.value() + bar.pageStep()) bar.setValue(line - bar.pageStep() / 2);
}

QRect TokenFlow::areaOf(std::size_t token) const {
  const QPoint place = m_places[token];
  return {place.x(), kFlowMargin + (place.y() - verticalScrollBar()->value()) * lineHeight(), m_tokens[token].width,
          lineHeight()};
}

std::optional<std::size_t> TokenFlow::tokenAt(QPoint point) const {
  const int line = verticalScrollBar()->value() + (point.y() - kFlowMargin) / lineHeight();
  const auto after = std::ranges::upper_bound(m_places, std::pair(line, point.x()), {},
                                              [](QPoint place) { return std::pair(place.y(), place.x()); });
  const auto token = static_cast<std::size_t>(after - m_places.begin()) - 1;
  return after != m_places.begin() && areaOf(token).contains(point) ? std::optional(token) : std::nullopt;
}

void TokenFlow::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  const auto first = std::ranges::lower_bound(m_places, verticalScrollBar()->value(), {}, &QPoint::y);
  for (auto i = static_cast<std::size_t>(first - m_places.begin()); i < m_tokens.size(); ++i) {
    const Token& token = m_tokens[i];
    const QRect area = areaOf(i).adjusted(0, 1, -1, -1);
    if (area.top() > viewport()->height()) break;
    painter.setOpacity(token.isDimmed ? 0.35 : 1);
    // With no value, every other token is faintly shaded, to show where each ends.
    painter.fillRect(area,
                     token.shade.isValid() ? token.shade : withAlpha(palette().text().color(), i % 2 == 0 ? 0.06F : 0));
    painter.setPen(token.isFaulty ? toneColour(Tone::Bad) : palette().text().color());
    painter.drawText(area, Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip, token.text);
    if (token.isFaulty) painter.drawLine(area.bottomLeft(), area.bottomRight());
  }
  if (!m_marked) return;
  painter.setOpacity(1);
  painter.setPen(QPen(palette().text().color(), 2));
  painter.drawRect(areaOf(*m_marked).adjusted(-1, 0, 0, 0));
}

void TokenFlow::resizeEvent(QResizeEvent* /*event*/) {
  layOut();
  if (m_marked) bringIntoSight(*m_marked);
}

void TokenFlow::mouseMoveEvent(QMouseEvent* event) {
  const auto token = tokenAt(event->pos());
  emit pointed(token ? static_cast<qint64>(*token) : -1);
}

void TokenFlow::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) return;
  m_marked = tokenAt(event->pos());
  viewport()->update();
  mouseMoveEvent(event);
}

void TokenFlow::keyPressEvent(QKeyEvent* event) {
  const bool goesOn = event->key() == Qt::Key_Right;
  if (m_tokens.empty() || (!goesOn && event->key() != Qt::Key_Left)) return QAbstractScrollArea::keyPressEvent(event);
  m_marked = m_marked ? std::clamp<std::size_t>(*m_marked + (goesOn ? 2 : 0), 1, m_tokens.size()) - 1 : 0;
  bringIntoSight(*m_marked);
  viewport()->update();
  emit pointed(static_cast<qint64>(*m_marked));
}

void TokenFlow::leaveEvent(QEvent* /*event*/) { emit pointed(-1); }

}  // namespace tdscope::ui
