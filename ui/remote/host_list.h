#pragma once
#include <QWidget>

#include "ui/remote/reconnector.h"

class QLabel;
class QPushButton;

namespace tdscope::ui {

/// A line for each other machine that has an open dataset, with the state of its connection. Hidden while there is
/// none.
class HostList final : public QWidget {
 public:
  HostList(Reconnector& reconnector, QWidget* parent);

 private:
  struct Line {
    QWidget* widget = nullptr;
    QLabel* icon = nullptr;
    QLabel* text = nullptr;
    QPushButton* retry = nullptr;
  };

  void addLine();
  void refresh();

  Reconnector& m_reconnector;
  std::vector<Line> m_lines;
};

}  // namespace tdscope::ui
