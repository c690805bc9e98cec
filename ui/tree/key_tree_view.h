#pragma once
#include <QMimeData>
#include <QTreeView>

#include "ui/state/key_drag.h"

namespace tdscope::ui {

/// A tree in which pressing on a row to drag it is not choosing it, so that the plot it is bound for stays in place.
class KeyTreeView final : public QTreeView {
  Q_OBJECT
 public:
  using QTreeView::QTreeView;

 signals:
  /// By a key, or by a whole click.
  void rowChosen();
  void dragEnded();

 protected:
  void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override {
    QTreeView::selectionChanged(selected, deselected);
    if (!m_isPressed) emit rowChosen();
  }
  void mousePressEvent(QMouseEvent* event) override {
    m_isPressed = event->button() == Qt::LeftButton;
    QTreeView::mousePressEvent(event);
  }
  void mouseReleaseEvent(QMouseEvent* event) override {
    QTreeView::mouseReleaseEvent(event);
    if (std::exchange(m_isPressed, false)) emit rowChosen();
  }
  void startDrag(Qt::DropActions actions) override {
    if (const DragCarrier& carry = dragCarrier()) {
      carry(std::unique_ptr<QMimeData>(model()->mimeData(selectedIndexes())));
    } else {
      QTreeView::startDrag(actions);
    }
    m_isPressed = false;
    emit dragEnded();
  }

 private:
  bool m_isPressed = false;
};

}  // namespace tdscope::ui
