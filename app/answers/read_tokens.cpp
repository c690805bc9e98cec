#include "app/answers/read_tokens.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope {

Json ReadTokens::asJson(const std::vector<std::string>& shown) const {
  Json::Array tokens;
  for (std::size_t i = 0; i < row.ids.size(); ++i) {
    const DecodedToken token = i < decoded.tokens.size() ? decoded.tokens[i] : DecodedToken{.isKnown = false};
    Json& item = tokens.emplace_back(Json::Object{
        {"id", row.ids[i]}, {"text", token.isKnown ? Json(token.text) : Json()}, {"special", token.isSpecial}});
    Json values;
    for (std::size_t column = 0; column < std::min(shown.size(), row.shown.size()); ++column) {
      const auto value = row.shown[column].at(static_cast<std::int64_t>(i));
      values.add(shown[column], value ? Json(*value) : Json());
    }
    if (!values.isNull()) item.add("shown", std::move(values));
  }
  const bool isDecoded = decoded.tokens.size() == row.ids.size();
  return Json::Object{{"row", row.row},
                      {"text", isDecoded ? Json(decoded.text()) : Json()},
                      {"tokens", std::move(tokens)},
                      {"warnings", warnings}};
}

ReadTokens readTokens(const Snapshot& dataset, const TokensRequest& request, const std::optional<Place>& tokenizer,
                      const Job& job) {
  ReadTokens read{dataset.ask(request, job)};
  if (read.row.length > kMostTokens) {
    read.warnings.push_back("These are the first " + formatCount(kMostTokens) + " of " + formatCount(read.row.length) +
                            " tokens; an index picks others.");
  }
  for (std::size_t i = 0; i < std::min(request.shown.size(), read.row.shown.size()); ++i) {
    if (const std::string& problem = read.row.shown[i].problem; !problem.empty())
      read.warnings.push_back("Cannot show '" + request.shown[i] + "': " + problem);
  }
  try {
    if (tokenizer) read.decoded = tokenizer->service->ask(DecodeRequest{tokenizer->path, read.row.ids}, job);
    if (std::string unknown = read.decoded.describeUnknown(); !unknown.empty())
      read.warnings.push_back(std::move(unknown));
  } catch (const Error& error) {
    read.warnings.emplace_back(error.what());
  }
  return read;
}

}  // namespace tdscope
