#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "app/window/instance_socket.h"

namespace tdscope::ui {

class MainWindow;

// A call sends its surroundings, which are its working folder and its commands for ssh, and then its arguments. The
// window answers twice: at once, and when what was asked for is on screen. The second answer has a line for each thing
// that failed.

/// Has the window at `name` do what these arguments ask, and prints what failed. Returns the exit status, or nothing if
/// no window answers within `patience`.
[[nodiscard]] std::optional<int> callWindow(const std::string& name, int argc, const char* const* argv,
                                            std::chrono::milliseconds patience);

/// Until the window or the socket is destroyed.
void takeCalls(MainWindow& window, InstanceSocket& socket);

}  // namespace tdscope::ui
