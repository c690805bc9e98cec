#pragma once
#include "core/vocabulary/requests/tokens.h"
#include "core/vocabulary/results/value_range.h"
#include "ui/state/open_dataset.h"
#include "ui/views/tokens/token_flow.h"

namespace tdscope::ui {

/// A sequence of tokens, as the view needs it. The first expression that is shown colours them, and the second is their
/// mask. Either may be empty.
struct ReadSequence {
  static constexpr std::size_t kColour = 0;
  static constexpr std::size_t kMask = 1;

  TokensRequest request;
  TokenRow row;
  DecodedTokens decoded;  ///< Empty with no tokenizer.
  std::string tokenizerProblem;
  std::optional<ValueRange> range;  ///< Of the colour's finite values at the tokens that are not masked.

  /// For a worker. `tokenizer` is a path on this machine, an address on the dataset's, or empty. Throws Error and
  /// Cancelled.
  ReadSequence(const OpenDataset& dataset, Service& local, TokensRequest asked, const std::string& tokenizer,
               const Job& job);

  [[nodiscard]] std::vector<TokenFlow::Token> flowTokens() const;
  /// Its position, its id and all its values.
  [[nodiscard]] QString describeToken(std::size_t token) const;
  /// What is wrong, or else what the colours mean.
  [[nodiscard]] QString describe() const;
  /// The token at an element of the colour's row.
  [[nodiscard]] std::optional<std::size_t> tokenOfElement(std::int64_t element) const;
  /// Without the expressions that are empty, repeated or have no values.
  [[nodiscard]] ReadSequence withUsefulValues() const;

 private:
  [[nodiscard]] bool isMasked(std::size_t token) const {
    return row.shown[kMask].at(static_cast<std::int64_t>(token)) == 0.0;
  }
  [[nodiscard]] QColor shadeOf(double value) const;
};

}  // namespace tdscope::ui
