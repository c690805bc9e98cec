#include "ui/panels/strip.h"

#include <QPainter>

namespace tdscope::ui {

Strip::Strip(const QString& objectName, Tone tone, QWidget* parent) : QWidget(parent), m_tone(tone) {
  setObjectName(objectName);
  setFixedHeight(10);
  setMinimumWidth(60);
}

void Strip::setFractions(std::vector<float> fractions) {
  m_fractions = std::move(fractions);
  update();
}

void Strip::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), withAlpha(palette().text().color(), 0.1F));
  const int count = static_cast<int>(m_fractions.size());
  for (int i = 0; i < count; ++i) {
    const float fraction = m_fractions[static_cast<std::size_t>(i)];
    const int left = i * width() / count;
    // Even one page in a terabyte shows.
    if (fraction > 0)
      painter.fillRect(left, 0, std::max(1, (i + 1) * width() / count - left), height(),
                       withAlpha(toneColour(m_tone), 0.3F + 0.7F * fraction));
  }
}

}  // namespace tdscope::ui
