#pragma once
#include <memory>

#include "core/remote/ssh/ssh_process.h"

namespace tdscope {

/// What starts each line that the far side addresses to us before the frames. Other lines, such as a login script's
/// greetings, are skipped. A server's own is this, "serving", and its build's name.
inline constexpr std::string_view kReportMark = "tdscope-login: ";

/// Logs in and gets a server of this build running, all in one session, so that a one-time code is asked for once. With
/// the user's consent it uploads the bundle. Throws Error and Cancelled.
[[nodiscard]] std::unique_ptr<SshProcess> startServer(const Remote& remote, const LoginHelp& help, const Job& job);

}  // namespace tdscope
