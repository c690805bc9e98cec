#pragma once
#include <memory>

#include "app/cli/console.h"
#include "core/operations/target_options.h"

namespace tdscope::cli {

/// What the command line asks for. Options refer to its members, so it stays where it is made.
struct Invocation {
  const OperationInfo* kind = nullptr;  ///< Null if there is nothing to run: help or a usage error was printed.
  std::unique_ptr<Operation> operation;
  std::unique_ptr<TargetOptions> target;
  ConsoleOptions console;
  ExitStatus status = ExitStatus::Done;
  std::optional<Error> wrongValue;  ///< It is reported as the operation's own errors are.

  Invocation(int argc, const char* const* argv);
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;
};

}  // namespace tdscope::cli
