#pragma once

class QDialog;
class QWidget;

namespace tdscope::ui {

/// The version and the licence. It deletes itself on closing.
[[nodiscard]] QDialog* makeAboutBox(QWidget* parent);

}  // namespace tdscope::ui
