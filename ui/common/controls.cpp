#include "ui/common/controls.h"

#include <QLayout>
#include <QMainWindow>
#include <QSplitter>
#include <QToolButton>

#include "core/base/range.h"
#include "ui/common/theme.h"

namespace tdscope::ui {
namespace {

void collectStops(QWidget& widget, QList<QWidget*>& stops);

void collectStops(const QLayout& layout, QList<QWidget*>& stops) {
  for (int i = 0; i < layout.count(); ++i) {
    QLayoutItem* item = layout.itemAt(i);
    if (item->widget() != nullptr) collectStops(*item->widget(), stops);
    if (item->layout() != nullptr) collectStops(*item->layout(), stops);
  }
}

void collectStops(QWidget& widget, QList<QWidget*>& stops) {
  if (!widget.isVisible()) return;
  if ((widget.focusPolicy() & Qt::TabFocus) != 0) return stops.append(&widget);
  if (qobject_cast<QMainWindow*>(&widget) != nullptr) {
    // Its layout has its parts in no useful order, and lacks the tabs. They go by columns.
    QList<QWidget*> parts = widget.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
    parts.removeIf([](const QWidget* part) { return part->isWindow() || part->x() < 0; });
    std::ranges::sort(parts, {}, [](const QWidget* part) { return std::pair(part->x(), part->y()); });
    for (QWidget* part : parts) collectStops(*part, stops);
    return;
  }
  if (widget.layout() != nullptr) return collectStops(*widget.layout(), stops);
  const auto* splitter = qobject_cast<QSplitter*>(&widget);
  for (int i = 0; splitter != nullptr && i < splitter->count(); ++i) collectStops(*splitter->widget(i), stops);
}

}  // namespace

void chainTabsByLayout(QWidget& root) {
  QList<QWidget*> stops;
  collectStops(root, stops);
  for (qsizetype i = 1; i < stops.size(); ++i) QWidget::setTabOrder(stops[i - 1], stops[i]);
}

std::int64_t positionsPerStep(std::int64_t count) { return std::max<std::int64_t>(ceilDiv(count, 1'000'000'000), 1); }

QToolButton* iconButton(const QString& objectName, const QString& icon, const QString& title, QWidget* parent) {
  auto* button = new QToolButton(parent);
  button->setObjectName(objectName);
  button->setAutoRaise(true);
  button->setIcon(themedIcon(icon));
  button->setToolTip(title);
  button->setAccessibleName(title);
  return button;
}

}  // namespace tdscope::ui
