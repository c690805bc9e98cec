#pragma once
#include "core/service/service.h"
#include "core/vocabulary/requests/benchmarks.h"

namespace tdscope {

/// Runs benchmarks where `service` is. A run names its dataset by address, so that it is never compared with one of the
/// same path on another machine.
[[nodiscard]] inline BenchmarkRun measureOn(Service& service, const BenchmarkRequest& request, const Job& job,
                                            const OnDraft<BenchmarkRequest>& onDraft = {}) {
  const auto addressed = [&](BenchmarkRun run) {
    run.dataset = service.addressOf(request.cases.dataset);
    return run;
  };
  OnDraft<BenchmarkRequest> relay;
  if (onDraft) relay = [&](BenchmarkRun sofar) { onDraft(addressed(std::move(sofar))); };
  return addressed(service.ask(request, job, relay));
}

}  // namespace tdscope
