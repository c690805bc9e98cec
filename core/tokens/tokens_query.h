#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/tokens.h"

namespace tdscope {

// These block, and throw Error and Cancelled.

[[nodiscard]] TokenRow queryTokens(const Dataset& dataset, const TokensRequest& request);
/// The tokenizer is cached until its file changes.
[[nodiscard]] DecodedTokens decodeTokens(const DecodeRequest& request, const Job& job = {});

}  // namespace tdscope
