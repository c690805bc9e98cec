#include "core/vocabulary/requests/tokens.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/vocabulary/validation.h"

namespace tdscope {

std::string DecodedTokens::text() const {
  std::string whole;
  for (const DecodedToken& token : tokens) whole += token.text;
  return whole;
}

std::string DecodedTokens::describeUnknown() const {
  const std::int64_t unknown = std::ranges::count(tokens, false, &DecodedToken::isKnown);
  if (unknown == 0) return {};
  return formatCount(unknown) + " of " + formatCount(std::ssize(tokens), "id", "ids") +
         (unknown == 1 ? " is" : " are") + " not in the tokenizer's vocabulary.";
}

bool TokenRow::isValid() const {
  return areCounts({firstPosition, length, sequenceCount}) && std::ssize(ids) <= kMostTokens;
}

bool TokenValues::isValid() const { return areCounts({first, skipped}); }

}  // namespace tdscope
