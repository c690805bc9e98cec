#include "core/dict/typed_key.h"

#include "core/base/text.h"

namespace tdscope {
namespace {

/// Splits at dots and slashes. A name may hold dots itself, so at each level the longest that exists is taken.
std::optional<Key> findDottedKey(const Node& root, std::string_view text) {
  Key key;
  for (const Node* node = &root; node->as<TensorDict>() != nullptr;) {
    const TensorDict& dict = *node->as<TensorDict>();
    std::size_t end = text.size();
    while (end > 0 && end != std::string_view::npos && dict.child(text.substr(0, end)) == nullptr)
      end = text.find_last_of("./", end - 1);
    if (end == 0 || end == std::string_view::npos) break;
    node = dict.child(key.emplace_back(text.substr(0, end)));
    if (end == text.size()) return key;
    text.remove_prefix(end + 1);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Key> parsePythonKey(std::string_view text) {
  text = trim(text);
  if ((text.starts_with('(') && text.ends_with(')')) || (text.starts_with('[') && text.ends_with(']')))
    text = trim(text.substr(1, text.size() - 2));
  Key key;
  while (text.starts_with('"') || text.starts_with('\'')) {
    const std::size_t end = text.find(text.front(), 1);
    if (end == std::string_view::npos) return std::nullopt;
    key.emplace_back(text.substr(1, end - 1));
    text = trim(text.substr(end + 1));
    if (text.empty()) return key;
    // Escapes are left to the JSON form.
    if (!text.starts_with(',')) return std::nullopt;
    text = trim(text.substr(1));
  }
  return text.empty() && !key.empty() ? std::optional(key) : std::nullopt;
}

Key findTypedKey(const Node& root, std::string_view text) {
  const std::optional<Key> python = text.find('\\') == std::string_view::npos ? parsePythonKey(text) : std::nullopt;
  if (python && text.starts_with('[')) return *python;
  Key plain = parseKey(text);
  if (root.find(plain) != nullptr) return plain;
  return python ? *python : findDottedKey(root, text).value_or(plain);
}

}  // namespace tdscope
