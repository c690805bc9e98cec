#pragma once
#include <QImage>
#include <QPointer>
#include <QWindow>

#include <functional>
#include <vector>

namespace tdscope::ui {

/// What a window manager would do for windows that are off screen: it stacks them, keeps them within the main window,
/// gives dialogs a title bar, and makes one picture of it all. Positions are in logical pixels.
class Desk final : public QObject {
 public:
  enum class Part : std::uint8_t { Content, TitleBar, CloseButton };
  struct Hit {
    QWindow* window = nullptr;
    Part part = Part::Content;
  };

  /// `changed` is called whenever the picture may have.
  Desk(QWidget& mainWindow, std::function<void()> changed);

  [[nodiscard]] Hit hitAt(QPoint position) const;
  /// The window that takes the keys.
  [[nodiscard]] QWindow* front() const;
  /// Drawn over everything, as what is being dragged. An empty text removes it.
  void setTag(const QString& text, QPoint position);

  /// In device pixels.
  [[nodiscard]] QImage picture() const;

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  [[nodiscard]] QRect titleBarOf(const QWindow& window) const;
  void arrange();
  void drawFrame(QPainter& painter, const QWindow& window) const;

  QWidget& m_mainWindow;
  std::function<void()> m_changed;
  std::vector<QPointer<QWindow>> m_stack;  // those that are shown, from the back
  QString m_tag;
  QPoint m_tagPosition;
};

}  // namespace tdscope::ui
