#pragma once
#include "core/remote/login_help.h"

class QDialog;
class QWidget;

namespace tdscope::ui {

/// It calls `reply` once, as LoginHelp::ask returns, and deletes itself.
[[nodiscard]] QDialog* makePromptDialog(const Host& host, const Prompt& prompt,
                                        std::function<void(std::optional<std::string>)> reply, QWidget* parent);

}  // namespace tdscope::ui
