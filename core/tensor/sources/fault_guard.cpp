#include "core/tensor/sources/fault_guard.h"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <mutex>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

// The handler can take no lock, so guarded ranges live in a fixed table of atomics.
struct GuardSlot {
  std::atomic<std::uintptr_t> begin{0};
  std::atomic<std::uintptr_t> end{0};
  std::atomic<bool> taken{false};
  std::atomic<bool> tripped{false};
  std::atomic<const std::string*> lastWords{nullptr};  // set where the fault is let through
};

constexpr std::size_t kGuardSlotCount = 65536;  // as many mappings as the kernel allows by default
constexpr std::array kKeptSignals{SIGBUS, SIGSEGV, SIGFPE, SIGILL, SIGABRT, SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};

struct HandlerState {
  std::array<GuardSlot, kGuardSlotCount> slots;
  std::atomic<std::size_t> likelyFree{0};
  struct sigaction previous {};
  std::uintptr_t pageMask = 0;
  std::atomic<std::uintptr_t> passedOnAddress{0};
  std::atomic<int> returns{0};
};
constexpr struct sigaction kDefaultAction {};
constinit HandlerState handlerState;

bool patchWithZeros(std::uintptr_t address) {
  for (GuardSlot& slot : handlerState.slots) {
    const std::uintptr_t end = slot.end.load();
    if (address >= end || address < slot.begin.load() || slot.end.load() != end) continue;
    const bool hadTripped = slot.tripped.exchange(true);
    if (const std::string* words = slot.lastWords.load()) {
      [[maybe_unused]] const auto written = hadTripped ? 0 : ::write(STDERR_FILENO, words->data(), words->size());
      return false;
    }
    // Patching the whole tail at once spares a fault, and a kernel mapping, for every further page.
    const std::uintptr_t page = address & ~handlerState.pageMask;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return ::mmap(reinterpret_cast<void*>(page), end - page, PROT_READ,
                  MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED;
  }
  return false;
}

/// Python's faulthandler raises a fault again for the handler that it displaced, and ignores it once disabled. Either
/// way, the same fault would come here for ever.
bool keepsComingBack(const siginfo_t& details) {
  constexpr int kMostReturns = 3;
  if (details.si_code <= 0) return details.si_pid == ::getpid() && handlerState.returns > 0;
  const auto address = reinterpret_cast<std::uintptr_t>(details.si_addr);
  if (handlerState.passedOnAddress.exchange(address) != address) handlerState.returns = 0;
  return ++handlerState.returns > kMostReturns;
}

void onBusError(int signal, siginfo_t* details, void* context) {
  const int savedErrno = errno;
  const bool fromFault = details->si_code > 0;
  const bool handled = fromFault && patchWithZeros(reinterpret_cast<std::uintptr_t>(details->si_addr));
  errno = savedErrno;
  if (handled) return;
  const struct sigaction previous = keepsComingBack(*details) ? kDefaultAction : handlerState.previous;
  if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(signal, details, context);
  } else if (previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN) {
    previous.sa_handler(signal);
  } else {
    ::sigaction(signal, &previous, nullptr);
    (void)::raise(signal);
  }
}

bool isOurHandler(const struct sigaction& action) {
  return (action.sa_flags & SA_SIGINFO) != 0 && action.sa_sigaction == onBusError;
}

void installHandler() {
  static std::once_flag once;
  std::call_once(once, FaultGuard::putHandlerFirst);
}

std::size_t takeSlot() {
  const std::size_t first = handlerState.likelyFree.load();
  for (std::size_t step = 0; step < kGuardSlotCount; ++step) {
    const std::size_t i = (first + step) % kGuardSlotCount;
    std::atomic<bool>& taken = handlerState.slots[i].taken;
    if (taken.load(std::memory_order_relaxed) || taken.exchange(true)) continue;
    handlerState.likelyFree = i + 1;
    return i;
  }
  throw Error(ErrorKind::Refused, "more than " + std::to_string(kGuardSlotCount) + " files are being read at once");
}

}  // namespace

FaultGuard::FaultGuard(const void* address, std::size_t byteSize) : m_slot(takeSlot()) {
  installHandler();
  GuardSlot& slot = handlerState.slots[m_slot];
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  slot.tripped.store(false);
  slot.lastWords.store(nullptr);
  slot.begin.store(begin);
  slot.end.store(begin + byteSize);
}

FaultGuard::FaultGuard(const void* address, std::size_t byteSize, const std::string& file)
    : FaultGuard(address, byteSize) {
  m_lastWords =
      "tdscope: " + printable(file) + ": was truncated, or cannot be read, while a tensor that maps it was in use\n";
  handlerState.slots[m_slot].lastWords.store(&m_lastWords);
}

FaultGuard::~FaultGuard() {
  GuardSlot& slot = handlerState.slots[m_slot];
  slot.end.store(0);
  slot.taken.store(false);
  if (m_slot < handlerState.likelyFree) handlerState.likelyFree = m_slot;
}

bool FaultGuard::tripped() const { return handlerState.slots[m_slot].tripped.load(); }

void FaultGuard::putHandlerFirst() {
  struct sigaction displaced {};
  ::sigaction(SIGBUS, nullptr, &displaced);
  if (isOurHandler(displaced)) return;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  handlerState.pageMask = static_cast<std::uintptr_t>(pageBytes() - 1);
  handlerState.previous = displaced;
  struct sigaction action {};
  action.sa_sigaction = onBusError;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  ::sigaction(SIGBUS, &action, nullptr);
}

SignalHandlerKeeper::SignalHandlerKeeper() : m_actions(kKeptSignals.size()) {
  installHandler();
  for (std::size_t i = 0; i < kKeptSignals.size(); ++i) ::sigaction(kKeptSignals[i], nullptr, &m_actions[i]);
}

SignalHandlerKeeper::~SignalHandlerKeeper() {
  for (std::size_t i = 0; i < kKeptSignals.size(); ++i) ::sigaction(kKeptSignals[i], &m_actions[i], nullptr);
}

}  // namespace tdscope
