#pragma once
#include "ui/dialogs/action_dialog.h"

namespace tdscope::ui {

// Each starts from what is in focus, and deletes itself when closed.

[[nodiscard]] ActionDialog* makeLikeDialog(const Focus& focus, QWidget* parent);
[[nodiscard]] ActionDialog* makeMoveDialog(const Focus& focus, QWidget* parent);
[[nodiscard]] ActionDialog* makeCopyDialog(const Focus& focus, QWidget* parent);

}  // namespace tdscope::ui
