#include "core/base/text.h"
#include "core/operations/questions.h"

namespace tdscope {

namespace {

std::string textOfTokens(const TokenRow& row, const DecodedTokens& decoded) {
  std::string text;
  for (std::size_t i = 0; i < row.ids.size(); ++i) {
    const std::string id = std::to_string(row.ids[i]);
    if (i >= decoded.tokens.size()) {
      text += (i > 0 ? " " : "") + id;
    } else {
      text += decoded.tokens[i].isKnown ? decoded.tokens[i].text : "⟨" + id + "?⟩";
    }
  }
  return text;
}

class TokensOperation final : public Operation {
 public:
  explicit TokensOperation(TokensRequest request = {}, std::string tokenizer = {})
      : m_request(std::move(request)), m_tokenizer(std::move(tokenizer)) {}

  void declare(Options& options) override {
    options.add("KEY", m_request.typedKey, "The token ids, padded or jagged").positional().key();
    options.add("index", m_request.selection.index, "Picks one sequence, or a part of it");
    options.add("tokenizer", m_tokenizer, "A tokenizer.json or its folder, here or as HOST:PATH").path();
    options.add("show", m_request.shown, "List each token with this key or expression; may be repeated");
  }

  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    const auto tokenizer = m_tokenizer.empty() ? std::nullopt : std::optional(frontEnd.locate(m_tokenizer));
    const TokenRow row = target.dataset().ask(m_request, job);
    std::vector<std::string> warnings = describeGaps(row);
    DecodedTokens decoded;
    try {
      if (tokenizer) decoded = tokenizer->service->ask(DecodeRequest{tokenizer->path, row.ids}, job);
      if (std::string unknown = decoded.describeUnknown(); !unknown.empty()) warnings.push_back(std::move(unknown));
    } catch (const Error& error) {
      warnings.emplace_back(error.what());  // a tokenizer that cannot be read costs only the text
    }
    frontEnd.tellAll(FrontEnd::Message::Warning, warnings);
    const auto fields = [&] {
      const bool isDecoded = decoded.tokens.size() == row.ids.size();
      return Json::Object{
          {"row", row.row}, {"text", isDecoded ? Json(decoded.text()) : Json()}, {"warnings", warnings}};
    };
    Answer answer{fields, tableOf(row, decoded, m_request.shown)};
    if (m_request.shown.empty())
      answer.text = [&](Answer::Print print) { print(printableLines(textOfTokens(row, decoded)) + "\n"); };
    frontEnd.present(answer);
    return warnings.empty() ? ExitStatus::Done : ExitStatus::Findings;
  }

 private:
  [[nodiscard]] std::vector<std::string> describeGaps(const TokenRow& row) const {
    std::vector<std::string> warnings;
    if (row.length > kMostTokens) {
      warnings.push_back("These are the first " + formatCount(kMostTokens) + " of " + formatCount(row.length) +
                         " tokens; an index picks others.");
    }
    for (std::size_t i = 0; i < std::min(m_request.shown.size(), row.shown.size()); ++i) {
      if (const std::string& problem = row.shown[i].problem; !problem.empty())
        warnings.push_back("Cannot show '" + m_request.shown[i] + "': " + problem);
    }
    return warnings;
  }

  TokensRequest m_request;
  std::string m_tokenizer;
};

}  // namespace

extern const OperationInfo kTokensOperation{.name = "tokens",
                                            .summary = "Read one sequence of token ids as text",
                                            .example = "tokens batch input_ids --index 3 --tokenizer tokenizer.json",
                                            .make = makeOperation<TokensOperation>,
                                            .hasTable = true};

Table tableOf(const TokenRow& row, const DecodedTokens& decoded, const std::vector<std::string>& shown) {
  const auto tokenAt = [&](std::size_t i) {
    return i < decoded.tokens.size() ? decoded.tokens[i] : DecodedToken{.isKnown = false};
  };
  Table table("tokens", row.ids.size());
  table.add("position", [&](std::size_t i) { return row.firstPosition + static_cast<std::int64_t>(i); }).isInJson =
      false;
  table.add("id", [&](std::size_t i) { return row.ids[i]; });
  table.add("text", [tokenAt](std::size_t i) { return tokenAt(i).isKnown ? Json(tokenAt(i).text) : Json(); });
  table.add("special", [tokenAt](std::size_t i) { return tokenAt(i).isSpecial; }).isInCsv = false;
  table.addGroup("shown", shown, [&](std::size_t i, std::size_t column) {
    return column < row.shown.size() ? row.shown[column].at(static_cast<std::int64_t>(i)) : std::nullopt;
  });
  return table;
}

Reproduction reproduceTokens(const Snapshot& dataset, const TokensRequest& request, const std::string& tokenizer) {
  TokensRequest typed = request;
  typed.typedKey = formatKey(request.selection.key);
  return reproduce(kTokensOperation, TokensOperation(typed, tokenizer),
                   {{dataset}, {{.rows = request.selection.rows}}});
}

}  // namespace tdscope
