#pragma once
#include <QWidget>

#include "core/vocabulary/plan.h"

class QLabel;
class QLineEdit;

namespace tdscope::ui {

/// The same action as a line of Python and as a command, ready to copy.
class EquivalentsBox final : public QWidget {
  Q_OBJECT
 public:
  explicit EquivalentsBox(QWidget* parent);
  void setEquivalents(const Equivalents& equivalents, const std::string& command);

 private:
  [[nodiscard]] QLineEdit* makeLine(const QString& objectName);

  QLineEdit* m_python;
  QLineEdit* m_command;
  QLabel* m_differences;
};

}  // namespace tdscope::ui
