#include "core/vocabulary/tensors/key.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/serial/json.h"

namespace tdscope {
namespace {

Key parseKeyList(std::string_view text) {
  const auto failure = [&] {
    return Error(ErrorKind::Argument,
                 "a key that starts with '[' must be a JSON list of strings, not " + std::string(text));
  };
  Json list;
  try {
    list = Json::parse(text);
  } catch (const Error&) {
    throw failure();
  }
  Key key;
  for (const Json& item : *list.as<Json::Array>()) {
    const auto* name = item.as<std::string>();
    if (name == nullptr) throw failure();
    key.push_back(*name);
  }
  return key;
}

}  // namespace

Key parseKey(std::string_view text) {
  if (text.starts_with('[')) return parseKeyList(text);
  Key key;
  for (const std::string_view name : split(text, '/')) {
    if (!name.empty()) key.emplace_back(name);
  }
  return key;
}

std::string formatKey(const Key& key) {
  const bool plain = std::ranges::all_of(key, [](const std::string& name) {
    return !name.empty() && name.find('/') == std::string::npos && printable(name) == name;
  });
  // A leading dash would read as an option.
  if (key.empty() || !plain || key.front().starts_with('[') || key.front().starts_with('-')) return Json(key).dump();
  return join(key, "/");
}

std::string pythonKey(const Key& key) {
  std::vector<std::string> names;
  for (const std::string& name : key) names.push_back(pythonQuoted(name));
  return names.size() == 1 ? names.front() : "(" + join(names, ", ") + ")";
}

Key childKey(Key parent, std::string name) {
  parent.push_back(std::move(name));
  return parent;
}

Key joinKeys(Key parent, const Key& rest) {
  parent.insert(parent.end(), rest.begin(), rest.end());
  return parent;
}

bool isWithin(const Key& key, const Key& ancestor) {
  return key.size() >= ancestor.size() && std::equal(ancestor.begin(), ancestor.end(), key.begin());
}

Error underName(const Error& error, const std::string& name) {
  return {error.kind(), error.cause(), error.file(),
          formatKey(error.key().empty() ? Key{name} : joinKeys({name}, parseKey(error.key())))};
}

}  // namespace tdscope
