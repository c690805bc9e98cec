#pragma once
#include <QAbstractScrollArea>

#include <optional>
#include <vector>

namespace tdscope::ui {

/// Tokens as wrapped plain text, each on a colour of its own. Only the lines in sight are drawn.
class TokenFlow final : public QAbstractScrollArea {
  Q_OBJECT
 public:
  struct Token {
    QString text;  ///< One printable line.
    QColor shade;
    bool endsLine = false;
    bool isDimmed = false;
    bool isFaulty = false;
    int width = 0;  ///< Set by the flow.
  };

  explicit TokenFlow(QWidget* parent);

  /// It scrolls to the marked one, or else to the first that is not dimmed, unless `keepsPlace`.
  void setTokens(std::vector<Token> tokens, std::optional<std::size_t> marked, bool keepsPlace);
  [[nodiscard]] const std::vector<Token>& tokens() const { return m_tokens; }
  [[nodiscard]] std::optional<std::size_t> marked() const { return m_marked; }
  /// In the viewport.
  [[nodiscard]] QRect areaOf(std::size_t token) const;

 signals:
  /// The token under the pointer, or the one that the arrow keys have marked; -1 for none.
  void pointed(qint64 token);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  [[nodiscard]] int lineHeight() const { return fontMetrics().height() + 6; }
  [[nodiscard]] std::optional<std::size_t> tokenAt(QPoint point) const;
  void layOut();
  void bringIntoSight(std::size_t token);

  std::vector<Token> m_tokens;
  std::vector<QPoint> m_places;  // x in pixels, and the line
  std::optional<std::size_t> m_marked;
};

}  // namespace tdscope::ui
