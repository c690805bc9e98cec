#include "core/vocabulary/requests/tokens.h"

#include <algorithm>

#include "core/base/text.h"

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

}  // namespace tdscope
