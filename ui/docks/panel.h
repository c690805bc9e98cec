#pragma once
#include <QDockWidget>

class QHBoxLayout;
class QLabel;
class QToolButton;

namespace tdscope::ui {

/// A part of the window that can be docked, floated and maximised, under a slim title. Its content is hidden while it
/// is behind another tab.
class Panel final : public QDockWidget {
  Q_OBJECT
 public:
  /// A saved layout knows it by `name`.
  Panel(const QString& name, const QString& title, QWidget* parent);

  void setContent(QWidget* content);
  /// Plain text.
  void setTitle(const QString& title);
  [[nodiscard]] QLabel& titleLabel() const { return *m_title; }
  [[nodiscard]] QToolButton& closeButton() const { return *m_close; }
  /// Before the panel's own buttons.
  void addTitleButton(QToolButton* button);
  void showMaximised(bool isMaximised);
  /// Shows it, in front of any other tabs.
  void bringForward();
  void toggleFloating();
  [[nodiscard]] bool isInSight() const;

 signals:
  void maximiseToggled();
  void closedByUser();

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  QWidget* m_content = nullptr;
  QHBoxLayout* m_buttons;
  QLabel* m_title;
  QToolButton* m_maximise;
  QToolButton* m_close;
};

}  // namespace tdscope::ui
