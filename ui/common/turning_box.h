#pragma once
#include <QBoxLayout>
#include <QWidget>

namespace tdscope::ui {

/// Widgets side by side where there is room, and else one below another: a panel may be docked at any side.
class TurningBox final : public QWidget {
 public:
  /// With no `leastWidth`, there is room wherever the box is wider than half as much again as it is high.
  TurningBox(int leastWidth, QWidget* parent)
      : QWidget(parent), m_layout(new QHBoxLayout(this)), m_leastWidth(leastWidth) {
    m_layout->setContentsMargins({});
    m_layout->setSpacing(4);
  }

  void add(QWidget* widget, int stretch) { m_layout->addWidget(widget, stretch); }
  [[nodiscard]] QSize minimumSizeHint() const override {
    return {0, m_leastWidth > 0 ? QWidget::minimumSizeHint().height() : 0};
  }

 protected:
  void resizeEvent(QResizeEvent* /*event*/) override {
    const bool hasRoom = width() >= (m_leastWidth > 0 ? m_leastWidth : height() * 3 / 2);
    m_layout->setDirection(hasRoom ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
  }

 private:
  QBoxLayout* m_layout;
  int m_leastWidth;
};

}  // namespace tdscope::ui
