#include "app/interrupts.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

#include "core/platform/process.h"

namespace tdscope {
namespace {

std::atomic<int> caughtSignal{0};

void dieOf(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  (void)std::signal(signal, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  (void)std::raise(signal);
}

/// `timeout` signals both its child and that child's process group, so one request can arrive twice.
void ignoreRepeats(const sigset_t& watched) {
  std::this_thread::sleep_for(std::chrono::seconds(1));
  platform::discardPendingSignals(watched);
}

}  // namespace

void watchInterrupts(std::function<void()> onInterrupt) {
  (void)std::signal(SIGPIPE, SIG_IGN);
  (void)std::signal(SIGXFSZ, SIG_IGN);
  sigset_t watched;
  sigemptyset(&watched);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(signal, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&watched, signal);  // as under nohup
  }
  pthread_sigmask(SIG_BLOCK, &watched, nullptr);
  std::thread([watched, notify = std::move(onInterrupt)] {
    int signal = 0;
    sigwait(&watched, &signal);
    caughtSignal = signal;
    notify();
    ignoreRepeats(watched);
    sigwait(&watched, &signal);
    dieOf(signal);
  }).detach();
}

void dieIfInterrupted() {
  if (caughtSignal != 0) dieOf(caughtSignal);
}

}  // namespace tdscope
