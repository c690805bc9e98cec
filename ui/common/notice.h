#pragma once
#include <QWidget>

#include <functional>

#include "ui/common/theme.h"

class QLabel;
class QToolButton;

namespace tdscope::ui {

/// A tinted strip with a message in plain text. It is hidden while it has none.
class Notice final : public QWidget {
 public:
  Notice(const QString& objectName, QWidget* parent, bool dismissible = false);

  void showMessage(Tone tone, const QString& text);
  /// Shows the first few lines, and says how many more there are.
  void showLines(Tone tone, const QStringList& lines);
  /// Adds a button to the message that is shown, until the next.
  void offer(const QString& title, std::function<void()> act);
  void clear() { showMessage(Tone::Neutral, {}); }
  [[nodiscard]] QString text() const;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QLabel* m_label;
  QToolButton* m_offer;
  std::function<void()> m_act;
  Tone m_tone = Tone::Neutral;
};

}  // namespace tdscope::ui
