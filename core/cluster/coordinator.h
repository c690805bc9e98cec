#pragma once
#include "core/cluster/shards.h"
#include "core/service/service.h"

namespace tdscope {

/// Answers a request about a dataset on disk, with its scans run in the shards that the job asks for. Shards that an
/// earlier try finished are not run again. Blocks, and throws Error and Cancelled.
[[nodiscard]] std::any answerInShards(const Question& question, ShardRunner& runner, const Job& job);

}  // namespace tdscope
