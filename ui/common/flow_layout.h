#pragma once
#include <QLayout>

namespace tdscope::ui {

/// Items left to right at their preferred size, on as many lines as they need.
class FlowLayout final : public QLayout {
 public:
  explicit FlowLayout(QWidget* parent) : QLayout(parent) {}
  ~FlowLayout() override { qDeleteAll(m_items); }

  void addItem(QLayoutItem* item) override { m_items.append(item); }
  [[nodiscard]] int count() const override { return static_cast<int>(m_items.size()); }
  [[nodiscard]] QLayoutItem* itemAt(int index) const override { return m_items.value(index); }
  QLayoutItem* takeAt(int index) override { return index < count() ? m_items.takeAt(index) : nullptr; }
  [[nodiscard]] Qt::Orientations expandingDirections() const override { return {}; }
  [[nodiscard]] bool hasHeightForWidth() const override { return true; }
  [[nodiscard]] int heightForWidth(int width) const override { return arrange({0, 0, width, 0}, false); }
  [[nodiscard]] QSize sizeHint() const override { return {0, heightForWidth(QWIDGETSIZE_MAX)}; }
  void setGeometry(const QRect& area) override;

 private:
  /// Returns the height taken.
  int arrange(const QRect& area, bool moves) const;

  QList<QLayoutItem*> m_items;
};

}  // namespace tdscope::ui
