#pragma once
#include "core/service/handlers/request_kind.h"

namespace tdscope {

/// Runs the handler of a request that scans, with kept scans and shards as the job's options have it.
[[nodiscard]] std::any answerScan(const RequestKind& kind, const Question& question, const Job& job,
                                  const OnAnyDraft& onDraft);

}  // namespace tdscope
