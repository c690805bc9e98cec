#include "core/operations/options.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/base/typed_numbers.h"
#include "core/vocabulary/tensors/dtype.h"
#include "core/vocabulary/tensors/key.h"
#include "core/vocabulary/tensors/shape.h"

namespace tdscope {

namespace {

[[noreturn]] void refuseValue(std::string_view what, std::string_view expected, const Json& given) {
  throw Error(ErrorKind::Argument,
              fmt::format("{} must be {}, not {}", what, expected, printableUpTo(given.dump(), 60)));
}

/// Python's numbers go through the same parsers as what is typed.
std::string typedText(const Json& given) {
  return given.as<std::string>() != nullptr ? *given.as<std::string>() : given.dump(Json::NonFinite::AsPython);
}

/// How a variable of each type is read, and written again.
template <typename Value>
struct OptionType;

template <>
struct OptionType<bool> {
  static constexpr std::string_view kPython = "bool";
  static bool read(const Json& given, std::string_view what) {
    if (given.as<bool>() == nullptr && !given.wholeNumber()) refuseValue(what, "True or False", given);
    return given.as<bool>() != nullptr ? *given.as<bool>() : given.wholeNumber() != 0;
  }
};

template <std::integral Integer>
struct OptionType<Integer> {
  static constexpr std::string_view kPython = "int";
  static Integer read(const Json& given, std::string_view what) {
    const std::int64_t value = parseTypedInteger(typedText(given), what);
    if (!std::in_range<Integer>(value)) throw Error(ErrorKind::Argument, fmt::format("{} cannot be {}", what, value));
    return static_cast<Integer>(value);
  }
};

template <>
struct OptionType<double> {
  static constexpr std::string_view kPython = "float";
  static double read(const Json& given, std::string_view what) {
    const auto* real = given.as<double>();
    return real != nullptr && *real >= 0 ? *real : parseAmount(typedText(given), what);
  }
};

template <>
struct OptionType<std::string> {
  static constexpr std::string_view kPython = "str";
  /// A tuple of strings is a key.
  static std::string read(const Json& given, std::string_view what) {
    if (const auto* text = given.as<std::string>()) return *text;
    if (given.as<Json::Array>() == nullptr) refuseValue(what, "text", given);
    Key key;
    for (const Json& name : *given.as<Json::Array>()) key.push_back(read(name, what));
    return formatKey(key);
  }
};

template <>
struct OptionType<DType> {
  static constexpr std::string_view kPython = "Any";
  static DType read(const Json& given, std::string_view /*what*/) { return parseDType(typedText(given)); }
};

template <>
struct OptionType<Shape> {
  static constexpr std::string_view kPython = "int | Sequence[int]";
  static Shape read(const Json& given, std::string_view /*what*/) { return parseShape(typedText(given)); }
};

template <typename Item>
struct OptionType<std::vector<Item>> {
  static constexpr std::string_view kPython = std::is_same_v<Item, std::string>
                                                  ? "str | Iterable[str] | Mapping[str, str]"
                                              : std::is_same_v<Item, double> ? "float | Iterable[float]"
                                                                             : "Iterable[int]";
  static std::vector<Item> read(const Json& given, std::string_view what) {
    if constexpr (std::is_same_v<Item, double>) {
      if (const auto* text = given.as<std::string>()) return parseAmounts(*text, what);
    }
    if (given.as<Json::Array>() == nullptr) return {OptionType<Item>::read(given, what)};
    std::vector<Item> items;
    for (const Json& item : *given.as<Json::Array>()) items.push_back(OptionType<Item>::read(item, what));
    return items;
  }
};

template <typename Value>
struct OptionType<std::optional<Value>> : OptionType<Value> {};

template <typename Value>
Json jsonOfOption(const Value& value) {
  return value;
}
Json jsonOfOption(DType dtype) { return dtypeName(dtype); }
template <typename Value>
Json jsonOfOption(const std::optional<Value>& value) {
  return value ? jsonOfOption(*value) : Json();
}

}  // namespace

void Option::set(const Json& given, std::string_view what) const {
  const auto* path = text == Text::Path ? given.as<std::string>() : nullptr;
  if (range) {
    const std::int64_t number = parseTypedInteger(typedText(given), what);
    if (number < range->begin || number >= range->end)
      throw Error(ErrorKind::Argument,
                  fmt::format("{} takes {} to {}", what, formatCount(range->begin), formatCount(range->end - 1)));
  }
  read(path != nullptr ? withHomeExpanded(*path) : given, what);
}

std::string Option::spelling() const { return (isPositional ? "" : (name.size() == 1 ? "-" : "--")) + name; }

template <typename Value>
Option& Options::add(std::string name, Value& target, std::string help) {
  using Read = decltype(OptionType<Value>::read({}, {}));
  Option option{
      .name = name, .keyword = lowerCased(name), .help = std::move(help), .pythonType = OptionType<Value>::kPython};
  std::ranges::replace(option.keyword, '-', '_');
  if (std::is_same_v<Read, bool>) option.arity = Option::Arity::Flag;
  if (std::is_same_v<Read, std::vector<std::string>>) option.arity = Option::Arity::Many;
  option.read = [&target](const Json& given, std::string_view what) { target = OptionType<Value>::read(given, what); };
  option.value = [&target] { return jsonOfOption(target); };
  return m_all.emplace_back(std::move(option));
}

template Option& Options::add(std::string, bool&, std::string);
template Option& Options::add(std::string, int&, std::string);
template Option& Options::add(std::string, std::int64_t&, std::string);
template Option& Options::add(std::string, double&, std::string);
template Option& Options::add(std::string, std::string&, std::string);
template Option& Options::add(std::string, std::vector<std::int64_t>&, std::string);
template Option& Options::add(std::string, std::vector<double>&, std::string);
template Option& Options::add(std::string, std::vector<std::string>&, std::string);
template Option& Options::add(std::string, std::optional<bool>&, std::string);
template Option& Options::add(std::string, std::optional<std::int64_t>&, std::string);
template Option& Options::add(std::string, std::optional<std::size_t>&, std::string);
template Option& Options::add(std::string, std::optional<double>&, std::string);
template Option& Options::add(std::string, std::optional<std::string>&, std::string);
template Option& Options::add(std::string, std::optional<DType>&, std::string);
template Option& Options::add(std::string, std::optional<Shape>&, std::string);

void Options::setKeywords(const Json& keywords) const {
  for (const Option& option : m_all) {
    const Json* given = option.keyword.empty() ? nullptr : keywords.find(option.keyword);
    if (given != nullptr && !given->isNull()) {
      option.set(*given, option.keyword);
    } else if (option.defaultInPython) {
      option.set(*option.defaultInPython, option.keyword);
    }
  }
}

}  // namespace tdscope
