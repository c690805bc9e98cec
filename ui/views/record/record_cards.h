#pragma once
#include <QImage>
#include <QWidget>

#include "core/vocabulary/requests/record.h"

namespace tdscope::ui {

/// A record's fields as cards, in as many columns as fit.
class RecordCards final : public QWidget {
  Q_OBJECT
 public:
  explicit RecordCards(QWidget* parent);

  void setRecord(Record record);
  /// Empty if the record has no such field.
  [[nodiscard]] QRect areaOf(const Key& key) const;

 signals:
  void activated(const tdscope::Key& key);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;

 private:
  struct Card {
    RecordField field;
    QImage image;
    QRect area;
  };
  void layOut();
  [[nodiscard]] int lineHeight() const { return fontMetrics().height() + 4; }
  [[nodiscard]] bool isLongText(const RecordField& field, int width) const;
  [[nodiscard]] int bodyHeight(const Card& card, int width) const;
  void paintCard(QPainter& painter, const Card& card) const;
  void paintNumbers(QPainter& painter, const RecordField& field, QRect body) const;

  std::vector<Card> m_cards;
};

}  // namespace tdscope::ui
