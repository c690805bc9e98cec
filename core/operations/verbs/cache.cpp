#include <fmt/format.h>

#include "core/base/text.h"
#include "core/operations/operation.h"
#include "core/vocabulary/requests/kept.h"

namespace tdscope {

namespace {

class CacheOperation final : public Operation {
 public:
  void declare(Options& options) override {
    options.add("clear", m_clears, "Remove all kept scans, and the shards of unfinished ones");
    options.add("host", m_host, "Another machine's: [user@]host[:port]");
  }

  ExitStatus run(const Target& /*target*/, FrontEnd& frontEnd, const Job& /*job*/) override {
    const ServicePtr service = frontEnd.serviceOn(m_host);
    const CacheUse use = service->ask(CacheRequest{m_clears});
    const auto fields = [&] {
      return Json::Object{
          {"folder", use.folder}, {"datasets", use.datasets}, {"bytes", use.bytes}, {"limit_bytes", use.limitBytes}};
    };
    const auto text = [&](Answer::Print print) {
      print(fmt::format("{} holds scans of {}, in {} of at most {}.\n", printable(service->addressOf(use.folder)),
                        formatCount(use.datasets, "dataset", "datasets"), formatBytes(use.bytes),
                        formatBytes(use.limitBytes)));
    };
    frontEnd.present({fields, {}, text});
    return ExitStatus::Done;
  }

 private:
  bool m_clears = false;
  std::optional<std::string> m_host;
};

}  // namespace

extern const OperationInfo kCacheOperation{.name = "cache",
                                           .summary = "Show how much the kept scans take, or clear them",
                                           .example = "cache",
                                           .make = makeOperation<CacheOperation>,
                                           .takes = Takes::Nothing};

}  // namespace tdscope
