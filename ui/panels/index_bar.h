#pragma once
#include <QWidget>

#include "ui/state/workspace.h"

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;

namespace tdscope::ui {

class Notice;

/// What is selected, the index into it, and the shape that results or the reason why none does.
class IndexBar final : public QWidget {
  Q_OBJECT
 public:
  IndexBar(Workspace& workspace, QWidget* parent);

  void focusIndex();

 private:
  void showFocus();

  Workspace& m_workspace;
  QLabel* m_title;
  QLineEdit* m_index;
  QLabel* m_result;
  QComboBox* m_part;
  QCheckBox* m_filledOnly;
  Notice* m_error;
};

}  // namespace tdscope::ui
