#pragma once
#include <csignal>
#include <cstddef>
#include <vector>

namespace tdscope {

/// While it lives, a SIGBUS inside the given read-only mapping does not kill the process. The mapping reads as zeros
/// from the faulting page on, and tripped() turns true. Faults anywhere else reach the previous handler.
class FaultGuard {
 public:
  FaultGuard(const void* address, std::size_t byteSize);
  FaultGuard(const FaultGuard&) = delete;
  FaultGuard& operator=(const FaultGuard&) = delete;
  ~FaultGuard();

  [[nodiscard]] bool tripped() const;

 private:
  std::size_t m_slot;
};

/// Undoes, at the end of its scope, whatever a library did to the handlers of faults and interrupts meanwhile.
class SignalHandlerKeeper {
 public:
  SignalHandlerKeeper();
  SignalHandlerKeeper(const SignalHandlerKeeper&) = delete;
  SignalHandlerKeeper& operator=(const SignalHandlerKeeper&) = delete;
  ~SignalHandlerKeeper();

 private:
  std::vector<struct sigaction> m_actions;
};

}  // namespace tdscope
