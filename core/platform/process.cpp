#include "core/platform/process.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace tdscope::platform {

bool makePipe(std::array<int, 2>& ends) { return ::pipe2(ends.data(), O_CLOEXEC) == 0; }

int makeLocalSocket() { return ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0); }

int acceptCaller(int listener) { return ::accept4(listener, nullptr, nullptr, SOCK_CLOEXEC); }

void discardPendingSignals(const sigset_t& blocked) {
  const timespec noWait{};
  while (::sigtimedwait(&blocked, nullptr, &noWait) > 0) continue;
}

}  // namespace tdscope::platform
