#pragma once
#include <functional>
#include <string>
#include <vector>

#include "core/serial/json.h"

namespace tdscope {

/// The text of one token on its way through the decoders. Those of the `tokenizers` package join tokens into longer
/// strings; here they stay apart, so that each keeps its share, and are only marked as joined.
struct TokenPiece {
  std::string text;
  bool isJoined = false;  ///< To the piece before.
};

using TokenDecoder = std::function<void(std::vector<TokenPiece>&)>;

/// From the `decoder` member of a tokenizer.json, which may be null. Throws Error for a kind that is not supported.
[[nodiscard]] TokenDecoder makeTokenDecoder(const Json& settings);

}  // namespace tdscope
