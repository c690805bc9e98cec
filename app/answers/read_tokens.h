#pragma once
#include "core/remote/connections.h"
#include "core/service/snapshot.h"
#include "core/vocabulary/requests/tokens.h"

namespace tdscope {

struct ReadTokens {
  TokenRow row;
  DecodedTokens decoded;              ///< Empty without a tokenizer that could be read.
  std::vector<std::string> warnings;  ///< A sentence for each thing that is missing from it.

  [[nodiscard]] Json asJson(const std::vector<std::string>& shown) const;
};

/// A tokenizer that cannot be read costs only the text. Throws Error and Cancelled.
[[nodiscard]] ReadTokens readTokens(const Snapshot& dataset, const TokensRequest& request,
                                    const std::optional<Place>& tokenizer, const Job& job);

}  // namespace tdscope
