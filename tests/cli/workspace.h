#pragma once
#include "tests/cli/run_program.h"
#include "tests/support/fixtures.h"

namespace tdscope::test {

/// A test's own folder, and the command line run in it.
class Workspace : public Sandbox {
 public:
  ProgramRun shell(const std::string& line) const { return runShell(path(), line); }
  ProgramRun cli(const std::string& arguments) const { return shell("tdscope-cli " + arguments); }
  /// One member of the command's JSON, as text; or else what the command said.
  [[nodiscard]] std::string answer(const std::string& arguments, std::string_view name) const {
    const ProgramRun run = cli(arguments + " --json");
    const Json json = run.out.empty() ? Json() : run.json();
    return json.find(name) != nullptr ? json.find(name)->dump() : "no such member in: " + run.out + run.err;
  }
};

}  // namespace tdscope::test
