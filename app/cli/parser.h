#pragma once
#include <memory>

#include "app/cli/command.h"

namespace tdscope::cli {

struct Invocation {
  std::unique_ptr<Command> command;  ///< Null if there is nothing to run: help or a usage error was printed.
  bool json = false;
  bool csv = false;
  RemoteOptions remote;
  ScanOptions scans;
  ExitStatus status = ExitStatus::Done;
};

[[nodiscard]] Invocation parseCommandLine(int argc, const char* const* argv);

}  // namespace tdscope::cli
