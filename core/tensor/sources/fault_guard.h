#pragma once
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace tdscope {

/// While it lives, a SIGBUS inside the given mapping does not kill the process. The mapping reads as zeros
/// from the faulting page on, and tripped() turns true. Faults anywhere else reach the previous handler.
class FaultGuard {
 public:
  FaultGuard(const void* address, std::size_t byteSize);
  /// For a mapping of `file` that another library reads, which would never ask tripped(). A fault there names the file
  /// on standard error, and then reaches the previous handler.
  FaultGuard(const void* address, std::size_t byteSize, const std::string& file);
  FaultGuard(const FaultGuard&) = delete;
  FaultGuard& operator=(const FaultGuard&) = delete;
  ~FaultGuard();

  [[nodiscard]] bool tripped() const;

  /// Installs the handler again if another has taken its place. That one is then the previous handler.
  static void putHandlerFirst();

 private:
  std::size_t m_slot;
  std::string m_lastWords;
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
