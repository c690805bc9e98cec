#pragma once
#include <QAbstractItemModelTester>
#include <QtWidgets>

#include "tests/support/fixtures.h"
#include "ui/window/main_window.h"

namespace tdscope::test {

/// The real window with throwaway settings, worked by object name with real events.
class WindowDriver {
 public:
  WindowDriver();
  WindowDriver(const WindowDriver&) = delete;
  WindowDriver& operator=(const WindowDriver&) = delete;
  ~WindowDriver();

  [[nodiscard]] ui::MainWindow& window() { return *m_window; }
  /// Closes the window and opens another on the same settings, as a new run would.
  void restart();

  /// The visible one, if several have the name. Ends the program if there is none.
  template <typename Widget = QWidget>
  [[nodiscard]] Widget* find(const char* name) const {
    const QList<Widget*> all = m_window->findChildren<Widget*>(name);
    if (all.isEmpty()) qFatal("there is no widget %s", name);
    const auto visible = std::find_if(all.begin(), all.end(), [](const Widget* widget) { return widget->isVisible(); });
    return visible != all.end() ? *visible : all.front();
  }
  /// Of a label or a text field; empty while it is hidden.
  [[nodiscard]] QString text(const char* name) const;

  /// Until no job is left.
  static void settle();
  /// Returns whether the window took it.
  bool drop(const std::vector<std::string>& paths);
  /// The names from a dataset down; invalid if the tree has no such row.
  [[nodiscard]] QModelIndex treeRow(const QStringList& names) const;
  void clickRow(const QStringList& names) const;
  void clickTab(const QString& title) const;
  void click(const char* name) const;
  /// Both presses and both releases. QTest::mouseDClick() leaves the button down, and a slider then steps again later.
  static void doubleClick(QWidget* widget, QPoint place);
  /// Replaces what the field holds.
  void type(const char* name, const QString& text) const;
  /// The same, and presses Return.
  void enter(const char* name, const QString& text) const;
  void choose(const char* comboBox, const QString& title) const;
  /// Presses on a row of the tree, and drops it on `target`.
  void dragKey(const QStringList& names, QWidget* target) const;
  void trigger(const char* action) const;
  void answerFileDialog(const char* name, const std::string& path) const;
  /// What a list, tree or table shows in a cell. It attaches a model tester on the way.
  [[nodiscard]] QString cell(const char* view, int row, int column) const;

 private:
  /// Returns whether a copy was taken.
  bool dropAt(QPoint place, const QMimeData& data) const;

  std::optional<ui::Settings> m_settings;
  std::optional<ui::MainWindow> m_window;
};

}  // namespace tdscope::test
