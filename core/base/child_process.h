#pragma once
#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/job.h"

namespace tdscope {

/// A running program. It is stopped with this object, unless it has been waited for or let go.
class ChildProcess {
 public:
  struct Setup {
    std::vector<std::string> command;  ///< No shell is involved. A program with no slash is looked for on the PATH.
    /// NAME=VALUE, for its environment. One with no `=` takes out each variable whose name starts with it.
    std::vector<std::string> settings;
    int input = -1;  ///< By default, it has none.
    int output = -1;
    int errors = -1;
    /// It may then ask the user something there. Otherwise it leads a session of its own, all of which is stopped with
    /// it.
    bool sharesTerminal = false;
  };

  /// Throws Error if it cannot be started.
  explicit ChildProcess(const Setup& setup);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Its status, as waitpid() gives it.
  [[nodiscard]] int wait();
  /// Never waits. Once this is true, the program has been waited for.
  [[nodiscard]] bool hasEnded();
  /// Leaves it to end by itself.
  void letGo() noexcept;

 private:
  pid_t m_id = 0;
  bool m_sharesTerminal;
};

/// Runs a program to its end with no shell, giving `output` its standard output as it comes. `settings` are as in
/// ChildProcess::Setup. Returns how it failed, with the last of its standard error; empty if it did not. Blocks. Throws
/// Error if it cannot be started, and Cancelled once it and its children have been killed.
[[nodiscard]] std::string runChild(const std::vector<std::string>& command, const std::vector<std::string>& settings,
                                   const Job& job, const std::function<void(std::string_view)>& output);

}  // namespace tdscope
