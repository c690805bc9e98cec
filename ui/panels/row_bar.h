#pragma once
#include <QTimer>
#include <QWidget>

#include "ui/state/workspace.h"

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

 protected:
  void hideEvent(QHideEvent* event) override;

 private:
  void showFocus();
  void showPosition();
  void goToTypedRow();
  /// A slider counts in int, so on a longer axis one of its steps is several rows.
  [[nodiscard]] std::int64_t rowsPerStep() const;

  Workspace& m_workspace;
  QToolButton* m_play;
  QSlider* m_slider;
  QLabel* m_caption;
  QLineEdit* m_row;
  QLabel* m_last;
  QTimer m_playback;
};

}  // namespace tdscope::ui
