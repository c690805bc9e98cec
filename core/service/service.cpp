#include "core/service/service.h"

#include <cstdlib>
#include <string_view>

#include "core/base/parallel.h"
#include "core/service/handlers/answer_scan.h"
#include "core/service/handlers/request_kind.h"
#include "core/tensor/sources/fault_guard.h"

namespace tdscope {

std::any LocalService::exchange(const Question& question, const Job& job, const OnAnyDraft& onDraft) {
  job.checkpoint();
  const RequestKind& kind = requestKinds()[kindNumberOf(question.request)];
  const std::optional<Priority> priority = job.priority();
  const auto handle = [&] {
    return kind.scanning == Scanning::No ? kind.handle(question, job, onDraft)
                                         : answerScan(kind, question, job, onDraft);
  };
  if (!priority) return handle();
  std::any answer;
  runWithPriority(*priority, [&] { answer = handle(); });
  return answer;
}

void guardAgainstLostPages() { FaultGuard::putHandlerFirst(); }

ServicePtr connectTo(ServicePtr server) {
  const char* setting = std::getenv("TDSCOPE_LOOPBACK");
  if (setting != nullptr && std::string_view(setting) == "1") return throughLoopback(std::move(server));
  return server;
}

}  // namespace tdscope
