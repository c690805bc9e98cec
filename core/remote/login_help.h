#pragma once
#include <functional>
#include <optional>
#include <string>

#include "core/base/job.h"
#include "core/vocabulary/address.h"

namespace tdscope {

/// Something that only the user can answer.
struct Prompt {
  enum class Kind : std::uint8_t {
    Secret,   ///< From ssh: a password, a passphrase or a one-time code.
    HostKey,  ///< From ssh: whether to trust a key that it has not seen before.
    Consent,  ///< From ssh: whether to go on, for instance to use a shared connection.
    Install,  ///< Whether to upload the portable bundle.
  };

  Kind kind = Kind::Secret;
  std::string text;  ///< Printable lines.
};

/// What a front end does for a login. All are called on other threads than its own.
struct LoginHelp {
  /// A program that starts with answerForSsh(). With one, ssh's prompts come to `ask`; with none, ssh uses the
  /// terminal.
  std::string askpassProgram;
  /// Blocks. Returns the secret, or any text to agree, or nothing to decline.
  std::function<std::optional<std::string>(const Host&, const Prompt&, const Job&)> ask;
  /// A printable line that the user should see now, such as a request to touch a security key.
  std::function<void(const std::string&)> tell;
  /// A connection has ended unasked.
  std::function<void()> lost;
};

/// If ssh has started this process to ask the user something, passes that to the process that started ssh, and prints
/// the reply. Returns the exit status then, and otherwise nothing.
[[nodiscard]] std::optional<int> answerForSsh(int argc, const char* const* argv);

}  // namespace tdscope
