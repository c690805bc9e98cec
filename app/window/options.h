#pragma once
#include <variant>

#include "app/window/launch.h"

namespace tdscope::ui {

/// The options, or the exit status if help or a usage error was printed. Needs no display, and keeps paths as bytes.
[[nodiscard]] std::variant<LaunchOptions, int> parseOptions(int argc, const char* const* argv);

}  // namespace tdscope::ui
