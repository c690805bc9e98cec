#include "core/vocabulary/expression_text.h"

#include <algorithm>
#include <cctype>

#include "core/base/text.h"
#include "core/serial/json.h"

namespace tdscope {

std::string keyInExpression(const Key& key) {
  std::string text = formatKey(key);
  const auto isPlain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '/';
  };
  if (!text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0 && std::ranges::all_of(text, isPlain) &&
      text != "not" && !text.starts_with("not/"))
    return text;
  if (text.find('\'') == std::string::npos) return "'" + text + "'";
  // The quotes around a key take no escapes, but the JSON form within them does.
  std::string quoted = "'";
  for (const char letter : Json(key).dump()) quoted += letter == '\'' ? "\\u0027" : std::string(1, letter);
  return quoted + "'";
}

std::string textInExpression(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) quoted.append(letter == '\'' || letter == '\\' ? "\\" : "").push_back(letter);
  return quoted + "'";
}

std::vector<std::string> splitExpressions(std::string_view list) {
  std::vector<std::string> parts(1);
  int depth = 0;
  char quote = 0;
  bool isEscaped = false;
  for (const char letter : list) {
    if (quote != 0) {
      if (letter == quote && !isEscaped) quote = 0;
      isEscaped = letter == '\\' && !isEscaped;
    } else if (letter == ',' && depth <= 0) {
      parts.emplace_back();
      continue;
    } else if (letter == '\'' || letter == '"' || letter == '`') {
      quote = letter;
    } else {
      depth += letter == '(' || letter == '[' ? 1 : (letter == ')' || letter == ']' ? -1 : 0);
    }
    parts.back() += letter;
  }
  for (std::string& part : parts) part = std::string(trim(part));
  std::erase(parts, "");
  return parts;
}

}  // namespace tdscope
