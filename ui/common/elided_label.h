#pragma once
#include <QLabel>

namespace tdscope::ui {

/// One line of plain text that gives way in its middle when there is no room, and then shows in full as a tooltip.
class ElidedLabel final : public QLabel {
 public:
  ElidedLabel(const QString& objectName, QWidget* parent);

  [[nodiscard]] QSize minimumSizeHint() const override;

 protected:
  void paintEvent(QPaintEvent* event) override;
  bool event(QEvent* event) override;
};

}  // namespace tdscope::ui
