#include <fmt/format.h>

#include "app/cli/command.h"
#include "core/base/text.h"
#include "core/vocabulary/requests/kept.h"

namespace tdscope::cli {
namespace {

class CacheCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.flag("--clear", m_clears, "Remove all kept scans, and the shards of unfinished ones");
    arguments.optional("--host", m_host, "Another machine's: [user@]host[:port]");
  }

  ExitStatus run(Console& console, Machines& machines) override {
    const ServicePtr service = m_host ? machines.connect(parseHost(*m_host)) : machines.local();
    const CacheUse use = service->ask(CacheRequest{m_clears});
    if (console.wantsJson()) {
      console.printJson(Json::Object{
          {"folder", use.folder}, {"datasets", use.datasets}, {"bytes", use.bytes}, {"limit_bytes", use.limitBytes}});
    } else {
      console.print(fmt::format(
          "{} holds scans of {}, in {} of at most {}.\n", printable(service->addressOf(use.folder)),
          formatCount(use.datasets, "dataset", "datasets"), formatBytes(use.bytes), formatBytes(use.limitBytes)));
    }
    return ExitStatus::Done;
  }

 private:
  bool m_clears = false;
  std::optional<std::string> m_host;
};

}  // namespace

const CommandInfo kCacheCommand{"cache", "Show how much the kept scans take, or clear them", "cache",
                                makeCommand<CacheCommand>};

}  // namespace tdscope::cli
