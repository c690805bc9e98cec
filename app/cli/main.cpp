#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "app/cli/parser.h"
#include "app/interrupts.h"
#include "core/base/error.h"
#include "core/platform/heap.h"
#include "core/remote/login_help.h"

namespace tdscope::cli {
namespace {

/// Memory can run out where nothing catches it: before the command starts, in a destructor, or in a pool's thread
/// that starts another. This allocates nothing.
[[noreturn]] void failOfUncaughtException() {
  const char* reason = "out of memory";
  try {
    if (std::current_exception()) throw;
    // An exception that meets a noexcept function, as in std::filesystem, is not current. malloc's errno remains.
    if (errno != ENOMEM) std::abort();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the reason is already set
  } catch (const std::exception& error) {
    reason = error.what();
  }
  (void)std::fprintf(stderr, "tdscope-cli: %s\n", reason);
  std::_Exit(static_cast<int>(ExitStatus::Failed));
}

ExitStatus runCommandLine(int argc, const char* const* argv) {
  const Invocation invocation(argc, argv);
  if (invocation.kind == nullptr) return invocation.status;
  const std::stop_source stop;
  watchInterrupts([stop] { stop.request_stop(); });
  Console console(invocation.console, stop.get_token());
  try {
    if (invocation.wrongValue) throw Error(*invocation.wrongValue);
    if (invocation.kind->name == "ls") platform::growHeapInHugePages();  // it takes a sixth off 10,000 leaves
    const Target target = invocation.target->open(console);
    const ExitStatus status = invocation.operation->run(target, console, console.job(invocation.kind->activity));
    console.tellOfKeptScans();
    return status;
  } catch (const Console::Closed&) {
    return ExitStatus::Failed;
  } catch (const Cancelled&) {
    console.tell(FrontEnd::Message::Progress, "cancelled");
  } catch (const std::bad_alloc&) {
    console.fail("out of memory");
  } catch (const Error& error) {
    console.fail(error);
  } catch (const std::exception& error) {
    console.fail(error.what());
  }
  return ExitStatus::Failed;
}

}  // namespace
}  // namespace tdscope::cli

int main(int argc, char** argv) {
  // Python has ssh ask through this program. A stand-in for ssh may start a server with the same environment,
  // which Slurm then passes on to its shards.
  if (const std::string_view first = argc < 2 ? "" : argv[1]; first != "serve" && first != "shard") {
    if (const auto status = tdscope::answerForSsh(argc, argv)) return *status;
  }
  std::set_terminate(tdscope::cli::failOfUncaughtException);
  const auto status = tdscope::cli::runCommandLine(argc, argv);
  tdscope::dieIfInterrupted();
  return static_cast<int>(status);
}
