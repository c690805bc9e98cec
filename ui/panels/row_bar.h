#pragma once
#include <QElapsedTimer>
#include <QTimer>
#include <QWidget>

#include "ui/state/workspace.h"

class QComboBox;
class QLabel;
class QLineEdit;
class QSlider;
class QToolButton;

namespace tdscope::ui {

/// Moves and plays the row cursor.
class RowBar final : public QWidget {
  Q_OBJECT
 public:
  RowBar(Workspace& workspace, QWidget* parent);

  /// It hides for an axis with no rows.
  void setAxis(const RowAxis& rows);
  void togglePlayback();
  void play();
  void step(std::int64_t rows);
  void focusRow();

 private:
  void advance();
  void announceSpeed();
  void showPosition();
  void goToTypedRow();

  Workspace& m_workspace;
  RowAxis m_rows;
  QToolButton* m_play;
  QComboBox* m_speed;
  QSlider* m_slider;
  QLabel* m_caption;
  QLineEdit* m_row;
  QLabel* m_last;
  QTimer m_playback{this};
  QElapsedTimer m_sinceTick;
  double m_rowsOwed = 0;
};

}  // namespace tdscope::ui
