#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/base/function_ref.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace tdscope::cli {

/// Where a command declares its arguments. It keeps CLI11, which is slow to compile, out of the commands' files.
class Arguments {
 public:
  explicit Arguments(CLI::App& command) : m_command(command) {}

  // A name with no dash is positional. The target must outlive the parsing.
  void required(const std::string& name, std::string& target, const std::string& help);
  void optional(const std::string& name, std::optional<std::string>& target, const std::string& help);
  /// The same for a path. A shell leaves `~` alone in `--output=~/x`, so it is expanded here.
  void requiredPath(const std::string& name, std::string& target, const std::string& help);
  void optionalPath(const std::string& name, std::optional<std::string>& target, const std::string& help);
  void repeatable(const std::string& name, std::vector<std::string>& target, const std::string& help);
  /// A positional argument that takes one or more.
  void requiredPaths(const std::string& name, std::vector<std::string>& target, const std::string& help);
  void flag(const std::string& name, bool& target, const std::string& help);
  /// `--name` and `--no-name`. The target has the default.
  void choice(const std::string& name, bool& target, const std::string& help, const std::string& helpOfOpposite);
  /// The same where the default depends on more, and the target stays empty for it.
  void choice(const std::string& name, std::optional<bool>& target, const std::string& help,
              const std::string& helpOfOpposite);

  /// Reads options apart from the command line. Throws Error.
  static void parse(std::vector<std::string> words, FunctionRef<void(Arguments&)> declare);

 private:
  CLI::App& m_command;
};

}  // namespace tdscope::cli
