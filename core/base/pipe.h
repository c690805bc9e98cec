#pragma once
#include <csignal>
#include <utility>

namespace tdscope {

/// An owned descriptor of a pipe or a socket.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : m_number(number) {}
  Descriptor(Descriptor&& other) noexcept : m_number(std::exchange(other.m_number, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(m_number, other.m_number);
    return *this;
  }
  ~Descriptor() { close(); }

  /// -1 once it is closed.
  [[nodiscard]] int get() const { return m_number; }
  /// Makes a read or a write that would have to wait fail with EAGAIN.
  void neverBlock() const;
  void close();

 private:
  int m_number = -1;
};

/// No started program inherits its ends.
struct Pipe {
  /// Throws Error.
  Pipe();
  Pipe(Descriptor toRead, Descriptor toWrite) : readEnd(std::move(toRead)), writeEnd(std::move(toWrite)) {}

  Descriptor readEnd;
  Descriptor writeEnd;
};

/// While it lives, this thread's write to a pipe that nobody reads fails with EPIPE, and does not end the process.
class BrokenPipeGuard {
 public:
  BrokenPipeGuard();
  BrokenPipeGuard(const BrokenPipeGuard&) = delete;
  BrokenPipeGuard& operator=(const BrokenPipeGuard&) = delete;
  ~BrokenPipeGuard();

 private:
  sigset_t m_brokenPipe{};
  sigset_t m_before{};
};

}  // namespace tdscope
