#pragma once
#include <QMainWindow>
#include <QPointer>

#include "ui/docks/panel.h"

namespace tdscope::ui {

/// The main view, with panels around it. Any one of them can take all the room for a while.
class DockArea final : public QMainWindow {
  Q_OBJECT
 public:
  explicit DockArea(QWidget* parent);

  /// It has no place yet.
  [[nodiscard]] Panel* makePanel(const QString& name, const QString& title);
  /// Puts them in an area as equal parts: one below another, or side by side.
  void spread(Qt::DockWidgetArea area, const QList<Panel*>& panels);
  /// Puts them behind the first, as tabs.
  void stack(const QList<Panel*>& panels);
  /// Lays the panels out now, so that sizes can be given to them.
  void settle();

  /// Null stands for the main view.
  void toggleMaximised(Panel* panel);
  /// Null unless the keyboard's focus is in one.
  [[nodiscard]] Panel* focusedPanel() const;
  [[nodiscard]] bool hasMaximised() const { return !m_beforeMaximising.isEmpty(); }
  void endMaximised();

  /// Where the panels are, or were before one was maximised.
  [[nodiscard]] QByteArray places() const;
  bool restorePlaces(const QByteArray& places);

 signals:
  /// `hidesMainView` is true while a panel has all the room.
  void maximisedChanged(bool hidesMainView);
  /// Panels may have been shown that their owners would hide.
  void placesRestored();

 protected:
  // Floating panels are windows of their own, and would stay over the other pages.
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  [[nodiscard]] QList<Panel*> panels() const { return findChildren<Panel*>(Qt::FindDirectChildrenOnly); }

  QByteArray m_beforeMaximising;
  QList<QPointer<Panel>> m_floatingWhileHidden;
};

}  // namespace tdscope::ui
