#pragma once
#include <array>
#include <csignal>

namespace tdscope::platform {

/// A link to the file of the running program.
inline constexpr const char* kOwnProgramLink = "/proc/self/exe";

/// Fills in the read end and the write end, which no started program inherits. On failure, errno has the cause.
[[nodiscard]] bool makePipe(std::array<int, 2>& ends);

// Stream sockets within this machine, which no started program inherits either. On failure, -1.
[[nodiscard]] int makeLocalSocket();
[[nodiscard]] int acceptCaller(int listener);

/// Forgets any of these blocked signals that have arrived. Never waits.
void discardPendingSignals(const sigset_t& blocked);

}  // namespace tdscope::platform
