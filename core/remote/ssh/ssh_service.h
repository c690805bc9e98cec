#pragma once
#include "core/remote/login_help.h"
#include "core/service/service.h"

namespace tdscope {

/// A service on another machine, through a new ssh session. Destroying it logs out. Throws Error and Cancelled.
[[nodiscard]] ServicePtr logIn(const Remote& remote, const LoginHelp& help, const Job& job);

}  // namespace tdscope
