#include "core/base/pipe.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "core/base/error.h"
#include "core/platform/process.h"

namespace tdscope {

void Descriptor::neverBlock() const { ::fcntl(m_number, F_SETFL, ::fcntl(m_number, F_GETFL) | O_NONBLOCK); }

void Descriptor::close() {
  if (m_number >= 0) ::close(std::exchange(m_number, -1));
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (!platform::makePipe(ends)) throw systemError(errno, "make a pipe");
  readEnd = Descriptor(ends[0]);
  writeEnd = Descriptor(ends[1]);
}

BrokenPipeGuard::BrokenPipeGuard() {
  sigemptyset(&m_brokenPipe);
  sigaddset(&m_brokenPipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &m_brokenPipe, &m_before);
}

BrokenPipeGuard::~BrokenPipeGuard() {
  platform::discardPendingSignals(m_brokenPipe);
  pthread_sigmask(SIG_SETMASK, &m_before, nullptr);
}

}  // namespace tdscope
