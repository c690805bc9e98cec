#include "ui/common/flow_layout.h"

namespace tdscope::ui {

void FlowLayout::setGeometry(const QRect& area) {
  QLayout::setGeometry(area);
  arrange(area, true);
}

int FlowLayout::arrange(const QRect& area, bool moves) const {
  constexpr int kGap = 12;
  constexpr int kLineGap = 3;
  const QRect room = area.marginsRemoved(contentsMargins());
  int lineHeight = 0;
  for (const QLayoutItem* item : m_items) lineHeight = std::max(lineHeight, item->sizeHint().height());
  if (lineHeight == 0) return 0;
  QPoint at = room.topLeft();
  for (QLayoutItem* item : m_items) {
    if (item->isEmpty()) continue;
    const int width = std::min(item->sizeHint().width(), room.width());
    if (at.x() > room.left() && at.x() + width > room.right() + 1) at = {room.left(), at.y() + lineHeight + kLineGap};
    if (moves) item->setGeometry({at, QSize(width, lineHeight)});
    at.rx() += width + kGap;
  }
  return at.y() + lineHeight + contentsMargins().bottom() - area.top();
}

}  // namespace tdscope::ui
