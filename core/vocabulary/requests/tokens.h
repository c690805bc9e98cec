#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/vocabulary/selection.h"
#include "core/vocabulary/tensors/shape.h"
#include "core/vocabulary/validation.h"

namespace tdscope {

inline constexpr std::int64_t kMostTokens = 1 << 18;

/// What an expression comes to for each token of a sequence.
struct TokenValues {
  std::int64_t first = 0;  ///< The place of the first token that has one, since a shorter row is aligned to the end.
  std::vector<double> values;
  std::int64_t skipped = 0;  ///< How many at the start of the expression's row lie before the first token.
  std::string problem;       ///< Why there are none.

  [[nodiscard]] std::optional<double> at(std::int64_t token) const {
    if (token < first || token - first >= std::ssize(values)) return std::nullopt;
    return values[static_cast<std::size_t>(token - first)];
  }
  [[nodiscard]] bool isValid() const { return areCounts({first, skipped}); }
};

struct TokenRow {
  std::vector<std::int64_t> ids;
  std::int64_t firstPosition = 0;  ///< Of the first of them in its sequence.
  std::int64_t length = 0;         ///< Of what the index picks. Only the first kMostTokens are in `ids`.
  Shape row;                       ///< Where the sequence is stored.
  std::int64_t sequenceCount = 0;  ///< That the index picks.
  std::vector<TokenValues> shown;
  Key key;  ///< Of the ids.

  [[nodiscard]] bool isValid() const {
    return areCounts({firstPosition, length, sequenceCount}) && std::ssize(ids) <= kMostTokens;
  }
};

/// One sequence of a leaf of token ids, whose last dimension runs along the tokens. It may be jagged, or a key of a
/// lazy stack's members.
struct TokensRequest {
  using Answer = TokenRow;

  Selection selection;
  std::vector<std::string> shown;        ///< Expressions over the dataset's keys.
  std::optional<std::int64_t> sequence;  ///< Which of those that the index picks. Without it, there must be only one.
  std::string typedKey;                  ///< In place of the selection's key: one as a user writes it.
};

struct DecodedToken {
  std::string text;  ///< A character of several tokens belongs to the last of them.
  bool isKnown = true;
  bool isSpecial = false;
};

struct DecodedTokens {
  std::vector<DecodedToken> tokens;

  [[nodiscard]] std::string text() const;
  /// A sentence about the ids that the vocabulary lacks; empty if there are none.
  [[nodiscard]] std::string describeUnknown() const;
};

/// Through a Hugging Face tokenizer.json, or the folder that holds one. It may be on another machine than the ids.
struct DecodeRequest {
  using Answer = DecodedTokens;

  std::string tokenizer;
  std::vector<std::int64_t> ids;
};

}  // namespace tdscope
