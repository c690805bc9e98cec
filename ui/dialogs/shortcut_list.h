#pragma once

class QDialog;
class QMainWindow;

namespace tdscope::ui {

/// Lists the shortcut of every action in the window's menus, and the keys that views take. It deletes itself on
/// closing.
[[nodiscard]] QDialog* makeShortcutList(QMainWindow& window);

}  // namespace tdscope::ui
