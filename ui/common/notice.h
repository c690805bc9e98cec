#pragma once
#include <QWidget>

#include "ui/common/theme.h"

class QLabel;

namespace tdscope::ui {

/// A tinted strip with a message in plain text. It is hidden while it has none.
class Notice final : public QWidget {
 public:
  Notice(const QString& objectName, QWidget* parent, bool dismissible = false);

  void showMessage(Tone tone, const QString& text);
  /// Shows the first few lines, and says how many more there are.
  void showLines(Tone tone, const QStringList& lines);
  void clear() { showMessage(Tone::Neutral, {}); }
  [[nodiscard]] QString text() const;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QLabel* m_label;
  Tone m_tone = Tone::Neutral;
};

}  // namespace tdscope::ui
