#include "core/vocabulary/argument_lists.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"

namespace tdscope {

std::string pythonList(const std::vector<std::string>& texts) {
  std::vector<std::string> quoted;
  quoted.reserve(texts.size());
  for (const std::string& text : texts) quoted.push_back(pythonQuoted(text));
  return "[" + join(quoted, ", ") + "]";
}

ArgumentLists& ArgumentLists::positional(const std::string& forShell, std::string python) {
  if (!forShell.empty()) m_positionals += " " + shellQuoted(forShell);
  if (!python.empty()) m_arguments.push_back(std::move(python));
  return *this;
}

ArgumentLists& ArgumentLists::expression(const std::string& text) {
  // A space keeps a sign from reading as an option.
  return positional(text.starts_with('-') ? " " + text : text, pythonQuoted(text));
}

ArgumentLists& ArgumentLists::flag(std::string_view name, bool isSet) { return isSet ? choice(name, true) : *this; }

ArgumentLists& ArgumentLists::choice(std::string_view name, std::optional<bool> isSet) {
  if (!isSet) return *this;
  return option((*isSet ? "" : "no-") + std::string(name), std::nullopt).keyword(name, *isSet ? "True" : "False");
}

ArgumentLists& ArgumentLists::text(std::string_view name, const std::string& value) {
  return value.empty() ? *this : option(name, value).keyword(name, pythonQuoted(value));
}

ArgumentLists& ArgumentLists::number(std::string_view name, std::optional<std::int64_t> value) {
  return value ? option(name, std::to_string(*value)).keyword(name, std::to_string(*value)) : *this;
}

ArgumentLists& ArgumentLists::amount(std::string_view name, double value) {
  return value > 0 ? option(name, fmt::format("{}", value)).keyword(name, fmt::format("{}", value)) : *this;
}

ArgumentLists& ArgumentLists::each(std::string_view name, const std::vector<std::string>& values,
                                   std::string_view pythonName) {
  for (const std::string& value : values) option(name, value);
  return values.empty() ? *this : keyword(pythonName.empty() ? name : pythonName, pythonList(values));
}

ArgumentLists& ArgumentLists::option(std::string_view name, std::optional<std::string> value) {
  m_options.push_back({std::string(name), std::move(value)});
  return *this;
}

ArgumentLists& ArgumentLists::keyword(std::string_view name, const std::string& value) {
  std::string spelled(name);
  std::ranges::replace(spelled, '-', '_');
  m_arguments.push_back(spelled + "=" + value);
  return *this;
}

std::string ArgumentLists::words() const {
  std::string all = m_positionals;
  for (const auto& [name, value] : m_options) {
    all += (name.size() == 1 ? " -" : " --") + name;
    if (value) all += (value->starts_with('-') ? "=" : " ") + shellQuoted(*value);
  }
  return all;
}

std::string ArgumentLists::call(std::string_view function) const {
  return fmt::format("{}({})", function, join(m_arguments, ", "));
}

void addOpenOptions(ArgumentLists& lists, const OpenOptions& options, RowChoice usual) {
  // Taken apart, so that a new member does not compile until it is spelled here. Names change only labels.
  const auto& [groupsDots, raw, derived, length, cursor, timeAxis, stepKeys, allComponents, asSteps, withSampler, names,
               rows] = options;
  lists.flag("group-dots", groupsDots)
      .flag("components", allComponents)
      .flag("steps", asSteps)
      .flag("with-sampler", withSampler)
      .each("raw", raw)
      .each("derive", derived)
      .number("length", length)
      .number("cursor", cursor)
      .number("time-axis", timeAxis)
      .text("done-key", stepKeys.done)
      .text("reward-key", stepKeys.reward)
      .text("id-key", stepKeys.id)
      .choice("filled", rows.filledOnly != usual.filledOnly ? std::optional(rows.filledOnly) : std::nullopt)
      .flag("oldest-first", rows.oldestFirst);
}

}  // namespace tdscope
