#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/base/pipe.h"
#include "core/base/scratch_folder.h"
#include "core/remote/login_help.h"

namespace tdscope {

/// Takes ssh's prompts during one login. ssh starts the askpass program for each, which calls this over a socket in a
/// folder that only the user can enter. A reply goes from memory to ssh, and is written nowhere.
class AskpassListener {
 public:
  /// Throws Error.
  explicit AskpassListener(std::string program);

  /// For ssh's environment.
  [[nodiscard]] std::vector<std::string> settings() const;
  /// Readable once a prompt waits.
  [[nodiscard]] int descriptor() const { return m_socket.get(); }
  /// Throws Cancelled if the user declines, so that ssh never tries an empty password.
  void answer(const Host& host, const LoginHelp& help, const Job& job) const;

 private:
  std::string m_program;
  ScratchFolder m_folder;
  Descriptor m_socket;
};

}  // namespace tdscope
