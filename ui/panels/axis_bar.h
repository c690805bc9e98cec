#pragma once
#include <QWidget>

#include "ui/state/workspace.h"

class QLabel;
class QLineEdit;
class QSlider;

namespace tdscope::ui {

/// The index, one axis at a time: a slider that holds the axis at a position, and a field for its part of the index.
class AxisBar final : public QWidget {
  Q_OBJECT
 public:
  AxisBar(Workspace& workspace, QWidget* parent);

 private:
  struct Control {
    QWidget* group;
    QLabel* caption;
    QSlider* slider;
    QLineEdit* item;
  };
  void addControl();
  void showFocus();
  void setItem(std::size_t axis, const QString& text);

  Workspace& m_workspace;
  std::vector<Control> m_controls;
  QStringList m_items;        // the index, spelled out
  std::vector<int> m_itemOf;  // each axis's place among them; None takes a place and no axis
};

}  // namespace tdscope::ui
