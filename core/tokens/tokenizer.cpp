#include "core/tokens/tokenizer.h"

#include "core/base/error.h"

namespace tdscope {

Tokenizer::Tokenizer(std::string_view json) {
  const auto refusal = [](const std::string& cause) {
    return Error(ErrorKind::Format, "is not a Hugging Face tokenizer.json: " + cause);
  };
  const Json root = [&] {
    try {
      return Json::parse(json);
    } catch (const Error& error) {
      throw refusal(error.cause());
    }
  }();
  const Json* model = root.find("model");
  const Json* vocabulary = model != nullptr ? model->find("vocab") : nullptr;
  if (vocabulary == nullptr) throw refusal("it has no model with a vocab");
  const auto add = [&](std::optional<std::int64_t> id, const std::string* text, bool isSpecial) {
    if (!id || text == nullptr) throw refusal("a token lacks its id or its text");
    m_vocabulary[*id] = {*text, true, isSpecial};
  };
  if (const auto* ids = vocabulary->as<Json::Object>()) {
    for (const auto& [text, id] : *ids) add(id.wholeNumber(), &text, false);
  } else if (const auto* scored = vocabulary->as<Json::Array>()) {  // Unigram's: [text, score], in the order of the ids
    for (const Json& item : *scored) {
      const auto* pair = item.as<Json::Array>();
      add(&item - scored->data(), pair != nullptr && !pair->empty() ? pair->front().as<std::string>() : nullptr, false);
    }
  }
  if (const auto* added = root.get<Json::Array>("added_tokens")) {
    for (const Json& token : *added) {
      const bool* isSpecial = token.get<bool>("special");
      add(token.wholeNumber("id"), token.get<std::string>("content"), isSpecial != nullptr && *isSpecial);
    }
  }
  if (m_vocabulary.empty()) throw refusal("its vocab is empty");
  m_decoder = makeTokenDecoder(root.find("decoder") != nullptr ? *root.find("decoder") : Json());
}

DecodedTokens Tokenizer::decode(std::span<const std::int64_t> ids) const {
  DecodedTokens decoded;
  std::vector<TokenPiece> pieces;
  for (const std::int64_t id : ids) {
    const auto known = m_vocabulary.find(id);
    decoded.tokens.push_back(known != m_vocabulary.end() ? known->second : DecodedToken{.isKnown = false});
    if (known != m_vocabulary.end()) pieces.push_back({known->second.text});
  }
  m_decoder(pieces);
  auto piece = pieces.begin();
  for (DecodedToken& token : decoded.tokens) {
    if (token.isKnown) token.text = std::move(piece++->text);
  }
  return decoded;
}

}  // namespace tdscope
