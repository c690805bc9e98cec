#include "core/operations/arguments.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/serial/archive.h"
#include "core/vocabulary/tensors/key.h"

namespace tdscope {

namespace {

std::string commandText(const Json& value) {
  if (const auto* text = value.as<std::string>()) return *text;
  if (const auto* real = value.as<double>()) return fmt::format("{}", *real);
  const auto* items = value.as<Json::Array>();
  if (items == nullptr || items->empty()) return value.dump();
  std::vector<std::string> parts;
  std::ranges::transform(*items, std::back_inserter(parts), commandText);
  return join(parts, ",");
}

/// So that a leading dash cannot read as an option.
std::string asPositional(const Option& option, const std::string& text) {
  if (!text.starts_with('-')) return text;
  if (option.text == Option::Text::KeyName) return Json(parseKey(text)).dump();
  return (option.text == Option::Text::Plain ? " " : "./") + text;
}

}  // namespace

Arguments::Arguments(const Options& chosen, const Options& defaults) {
  for (std::size_t i = 0; i < chosen.all().size(); ++i) {
    const Option& option = chosen.all()[i];
    const Json value = option.value();
    const Json usual = defaults.all()[i].value();
    if (value.isNull()) continue;
    const auto differsFrom = [&](const Json& other) {
      return option.isRequired || serialised(value) != serialised(other);
    };
    if (!option.keyword.empty() && differsFrom(option.defaultInPython.value_or(usual)))
      python.push_back((option.isPositional ? "" : option.keyword + "=") + pythonLiteral(value));
    if (!differsFrom(usual)) continue;
    for (const Json& each : option.arity == Option::Arity::Many ? *value.as<Json::Array>() : Json::Array(1, value)) {
      if (option.isPositional) {
        positionals.push_back(asPositional(option, commandText(each)));
      } else if (option.arity == Option::Arity::Flag) {
        named.push_back({(*each.as<bool>() ? "" : "no-") + option.name});
      } else {
        named.push_back({option.name, commandText(each)});
      }
    }
  }
}

std::string Arguments::positionalWords() const {
  std::string words;
  for (const std::string& text : positionals) words += " " + shellQuoted(text);
  return words;
}

std::string Arguments::namedWords() const {
  std::string words;
  for (const auto& [name, value] : named) {
    words += (name.size() == 1 ? " -" : " --") + name;
    if (value) words += (value->starts_with('-') && name.size() > 1 ? "=" : " ") + shellQuoted(*value);
  }
  return words;
}

std::string pythonLiteral(const Json& value) {
  if (value.isNull()) return "None";
  if (const auto* flag = value.as<bool>()) return *flag ? "True" : "False";
  if (const auto* text = value.as<std::string>()) return pythonQuoted(*text);
  const auto* items = value.as<Json::Array>();
  if (items == nullptr) return commandText(value);
  std::vector<std::string> parts;
  std::ranges::transform(*items, std::back_inserter(parts), pythonLiteral);
  return "[" + join(parts, ", ") + "]";
}

}  // namespace tdscope
