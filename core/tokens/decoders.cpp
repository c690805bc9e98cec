#include "core/tokens/decoders.h"

#include <boost/algorithm/string/replace.hpp>

#include <bit>
#include <charconv>
#include <span>

#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

using TokenPieces = std::vector<TokenPiece>;

bool continuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

/// Moves the first bytes of a character on to the piece that completes it.
void completeCharacters(std::span<TokenPiece> pieces) {
  for (std::size_t i = 0; i + 1 < pieces.size(); ++i) {
    std::string& text = pieces[i].text;
    const auto held =
        static_cast<std::size_t>(std::find_if_not(text.rbegin(), text.rend(), continuesCharacter) - text.rbegin()) + 1;
    if (held > text.size() ||
        std::cmp_greater_equal(held, std::countl_one(static_cast<unsigned char>(text[text.size() - held]))))
      continue;
    pieces[i + 1].text.insert(0, text, text.size() - held);
    text.resize(text.size() - held);
  }
}

/// Byte-level BPE writes a printable byte as that code point, and each other byte as one from 256 up.
std::optional<char> byteOfCodePoint(unsigned point) {
  if ((point > 0x20 && point < 0x7F) || (point > 0xA0 && point <= 0xFF && point != 0xAD))
    return static_cast<char>(point);
  if (point < 0x100 || point > 0x143) return std::nullopt;
  return static_cast<char>(point <= 0x120 ? point - 0x100 : (point < 0x143 ? point - 0x121 + 0x7F : 0xAD));
}

/// An added token may have other characters, and then stands for itself.
std::string bytesOfByteLevelToken(const std::string& token) {
  std::string bytes;
  for (std::size_t at = 0; at < token.size(); ++at) {
    unsigned point = static_cast<unsigned char>(token[at]);
    if (point >= 0xE0) return token;
    if (point >= 0x80) point = (point & 0x1FU) << 6U | (static_cast<unsigned char>(token[++at]) & 0x3FU);
    const auto byte = byteOfCodePoint(point);
    if (!byte) return token;
    bytes += *byte;
  }
  return bytes;
}

void fusePieces(TokenPieces& pieces) {
  for (std::size_t i = 1; i < pieces.size(); ++i) pieces[i].isJoined = true;
}

void decodeByteLevel(TokenPieces& pieces) {
  for (TokenPiece& piece : pieces) piece.text = bytesOfByteLevelToken(piece.text);
  completeCharacters(pieces);
  for (TokenPiece& piece : pieces) {
    // Writing JSON puts U+FFFD in place of what is not UTF-8.
    if (!isUtf8(piece.text)) piece.text = *Json::parse(Json(piece.text).dump()).as<std::string>();
  }
  fusePieces(pieces);
}

/// Of a token such as <0x0A>.
std::optional<char> fallbackByteOf(const std::string& token) {
  unsigned byte = 0;
  const bool isByte = token.size() == 6 && token.starts_with("<0x") && token.ends_with('>') &&
                      std::from_chars(&token[3], &token[5], byte, 16).ptr == &token[5];
  return isByte ? std::optional(static_cast<char>(byte)) : std::nullopt;
}

void decodeFallbackBytes(TokenPieces& pieces) {
  for (std::size_t first = 0; first < pieces.size();) {
    std::string bytes;
    for (std::size_t i = first; i < pieces.size() && fallbackByteOf(pieces[i].text); ++i)
      bytes += *fallbackByteOf(pieces[i].text);
    const bool isText = isUtf8(bytes);
    for (std::size_t i = 0; i < bytes.size(); ++i)
      pieces[first + i] = {isText ? std::string(1, bytes[i]) : "\uFFFD", isText && i > 0};
    completeCharacters(std::span(pieces).subspan(first, bytes.size()));
    first += std::max<std::size_t>(bytes.size(), 1);
  }
}

std::string settingOr(const Json& settings, std::string_view name, const std::string& usual) {
  return settings.get<std::string>(name) != nullptr ? *settings.get<std::string>(name) : usual;
}

bool isSwitchedOff(const Json& settings, std::string_view name) {
  return settings.get<bool>(name) != nullptr && !*settings.get<bool>(name);
}

TokenDecoder metaspaceDecoder(const Json& settings) {
  const bool addedSpace =
      settingOr(settings, "prepend_scheme", "") != "never" && !isSwitchedOff(settings, "add_prefix_space");
  return [addedSpace, marker = settingOr(settings, "replacement", "\u2581")](TokenPieces& pieces) {
    bool isFirst = true;
    for (TokenPiece& piece : pieces) {
      isFirst = isFirst && (&piece == pieces.data() || piece.isJoined);
      boost::replace_all(piece.text, marker, isFirst && addedSpace ? "" : " ");
    }
  };
}

TokenDecoder wordPieceDecoder(const Json& settings) {
  return [prefix = settingOr(settings, "prefix", "##"),
          tidies = !isSwitchedOff(settings, "cleanup")](TokenPieces& pieces) {
    for (TokenPiece& piece : pieces) {
      std::string& text = piece.text;
      if (&piece != pieces.data()) text = text.starts_with(prefix) ? text.substr(prefix.size()) : " " + text;
      if (!tidies) continue;
      for (const std::string_view attached : {" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're"})
        boost::replace_all(text, attached, trim(attached));
      boost::replace_all(text, " do not", " don't");
    }
  };
}

/// Takes up to `most` of `content` off one end of each run of joined pieces.
void stripEnds(TokenPieces& pieces, const std::string& content, std::int64_t most, bool fromFront) {
  std::int64_t left = most;
  for (std::size_t turn = 0; turn < pieces.size() && !content.empty(); ++turn) {
    const std::size_t i = fromFront ? turn : pieces.size() - 1 - turn;
    if (turn > 0 && !pieces[fromFront ? i : i + 1].isJoined) left = most;
    std::string& text = pieces[i].text;
    for (; left > 0 && (fromFront ? text.starts_with(content) : text.ends_with(content)); --left)
      text.erase(fromFront ? 0 : text.size() - content.size(), content.size());
    if (!text.empty()) left = 0;
  }
}

TokenDecoder replacingDecoder(const Json& settings) {
  const Json* pattern = settings.find("pattern");
  if (pattern == nullptr || pattern->get<std::string>("String") == nullptr)
    throw Error(ErrorKind::Unsupported, "its decoder replaces by a regular expression, which is not supported");
  // Each of a chain of these could otherwise multiply the text.
  if (settingOr(settings, "content", "").size() > pattern->get<std::string>("String")->size())
    throw Error(ErrorKind::Unsupported, "its decoder replaces a text by a longer one, which is not supported");
  return [from = *pattern->get<std::string>("String"), to = settingOr(settings, "content", "")](TokenPieces& pieces) {
    for (TokenPiece& piece : pieces) boost::replace_all(piece.text, from, to);
  };
}

TokenDecoder decodersInTurn(const Json::Array& list) {
  std::vector<TokenDecoder> steps;
  for (const Json& settings : list) steps.push_back(makeTokenDecoder(settings));
  return [steps](TokenPieces& pieces) {
    for (const TokenDecoder& step : steps) step(pieces);
  };
}

}  // namespace

TokenDecoder makeTokenDecoder(const Json& settings) {
  if (settings.isNull()) {
    return [](TokenPieces& pieces) {
      for (std::size_t i = 1; i < pieces.size(); ++i) pieces[i].text.insert(0, " ");
    };
  }
  const std::string type = settingOr(settings, "type", "");
  if (type == "ByteLevel") return decodeByteLevel;
  if (type == "ByteFallback") return decodeFallbackBytes;
  if (type == "Fuse") return fusePieces;
  if (type == "Metaspace") return metaspaceDecoder(settings);
  if (type == "WordPiece") return wordPieceDecoder(settings);
  if (type == "Replace") return replacingDecoder(settings);
  if (const auto* list = settings.get<Json::Array>("decoders"); list != nullptr && type == "Sequence")
    return decodersInTurn(*list);
  if (type == "Strip") {
    return [content = settingOr(settings, "content", " "), start = settings.wholeNumber("start").value_or(0),
            stop = settings.wholeNumber("stop").value_or(0)](TokenPieces& pieces) {
      stripEnds(pieces, content, start, true);
      stripEnds(pieces, content, stop, false);
    };
  }
  if (type == "BPEDecoder") {
    return [suffix = settingOr(settings, "suffix", "</w>")](TokenPieces& pieces) {
      for (TokenPiece& piece : pieces) boost::replace_all(piece.text, suffix, &piece == &pieces.back() ? "" : " ");
    };
  }
  throw Error(ErrorKind::Unsupported, "its decoder is of the kind '" + type + "', which is not supported");
}

}  // namespace tdscope
