#pragma once
#include <span>
#include <unordered_map>

#include "core/tokens/decoders.h"
#include "core/vocabulary/requests/tokens.h"

namespace tdscope {

/// The decoding half of a Hugging Face tokenizer.
class Tokenizer {
 public:
  /// From the text of a tokenizer.json. Throws Error.
  explicit Tokenizer(std::string_view json);

  /// Special tokens are kept. An id that the vocabulary lacks has no text, and its neighbours read as if it were
  /// absent.
  [[nodiscard]] DecodedTokens decode(std::span<const std::int64_t> ids) const;
  [[nodiscard]] std::size_t size() const { return m_vocabulary.size(); }

 private:
  std::unordered_map<std::int64_t, DecodedToken> m_vocabulary;
  TokenDecoder m_decoder;
};

}  // namespace tdscope
