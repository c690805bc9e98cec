// simdjson's On-Demand parser hands over each value's text, which lets Python's NaN and long integers through.

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <limits>
#include <new>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/serial/json.h"

namespace tdscope {
namespace {

namespace ondemand = simdjson::ondemand;

/// Before any is built, since a value takes twenty times the room of its shortest text.
void checkValueCount(std::string_view text) {
  if (std::ssize(text) <= Json::kMaxValues) return;
  std::int64_t count = 0;
  bool inString = false;
  for (std::size_t at = 0; at < text.size() && count <= Json::kMaxValues; ++at) {
    if (text[at] == '"') inString = !inString;
    if (text[at] == '\\')
      ++at;
    else if (!inString && (text[at] == ',' || text[at] == '[' || text[at] == '{'))
      ++count;
  }
  if (count > Json::kMaxValues)
    throw Error(ErrorKind::Refused, "JSON is past the limit of " + formatCount(Json::kMaxValues) + " values");
}

bool isIntegerText(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.empty() || (text.front() == '0' && text.size() > 1)) return false;
  return std::ranges::all_of(text, [](char letter) { return letter >= '0' && letter <= '9'; });
}

Json scalarOf(ondemand::value value, std::string_view text) {
  if (text == "null") return {};
  if (text == "true" || text == "false") return text == "true";
  if (text == "NaN") return std::numeric_limits<double>::quiet_NaN();
  if (text == "Infinity") return std::numeric_limits<double>::infinity();
  if (text == "-Infinity") return -std::numeric_limits<double>::infinity();
  if (!isIntegerText(text)) return value.get_double().value();
  if (std::int64_t number = 0; std::from_chars(text.begin(), text.end(), number).ec == std::errc()) return number;
  if (std::uint64_t number = 0; std::from_chars(text.begin(), text.end(), number).ec == std::errc()) return number;
  return Json::LongInteger{std::string(text)};
}

/// Gathers the items of all open arrays and objects on two stacks, so that each is allocated once, when its size is
/// known. Throws simdjson_error.
class JsonBuilder {
 public:
  Json build(ondemand::value value, int depth) {
    const std::string_view text = value.raw_json_token();
    if (text.starts_with('"')) return value.get_string().value();
    if (!text.starts_with('[') && !text.starts_with('{'))
      return scalarOf(value, text.substr(0, text.find_last_not_of(" \t\r\n") + 1));
    if (depth == Json::kMaxDepth)
      throw Error(ErrorKind::Refused, fmt::format("JSON is nested deeper than the limit of {}", Json::kMaxDepth));
    if (text.starts_with('[')) return buildArray(value.get_array(), depth + 1);
    return buildObject(value.get_object(), depth + 1);
  }

  Json::Array buildArray(ondemand::array array, int depth) {
    const std::size_t first = m_items.size();
    for (auto item : array) m_items.push_back(build(item.value(), depth));
    return takeFrom(m_items, first);
  }

 private:
  Json::Object buildObject(ondemand::object object, int depth) {
    const std::size_t first = m_members.size();
    for (auto member : object) {
      const std::string_view name = member.unescaped_key();
      m_members.emplace_back(name, build(member.value(), depth));
    }
    return takeFrom(m_members, first);
  }

  template <typename Item>
  static std::vector<Item> takeFrom(std::vector<Item>& stack, std::size_t first) {
    const auto start = stack.begin() + static_cast<std::ptrdiff_t>(first);
    std::vector<Item> items(std::make_move_iterator(start), std::make_move_iterator(stack.end()));
    stack.erase(start, stack.end());
    return items;
  }

  Json::Array m_items;
  Json::Object m_members;
};

Error invalidJson(simdjson::error_code code, std::string_view place = {}) {
  if (code == simdjson::MEMALLOC) throw std::bad_alloc();
  return {ErrorKind::Format, fmt::format("not valid JSON{}: {}", place, simdjson::error_message(code))};
}

/// Where the parser stopped, given the text as it was parsed, in brackets.
std::string placeOf(ondemand::document& document, std::string_view bracketed) {
  const char* stop = nullptr;
  if (document.current_location().get(stop) != simdjson::SUCCESS || stop >= &bracketed.back()) return " at its end";
  const std::string_view before = std::string_view(bracketed.data(), stop).substr(stop > bracketed.data() ? 1 : 0);
  const std::size_t lineStart = before.rfind('\n') + 1;
  return fmt::format(" near line {}, column {}", std::ranges::count(before, '\n') + 1, before.size() - lineStart + 1);
}

}  // namespace

Json Json::parse(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  checkValueCount(text);

  // In brackets, a text that is one bare number or string is read like any other value.
  std::string padded;
  padded.reserve(text.size() + 2 + simdjson::SIMDJSON_PADDING);
  padded.append("[").append(text).append("]").append(simdjson::SIMDJSON_PADDING, ' ');
  const std::string_view bracketed(padded.data(), text.size() + 2);

  ondemand::parser parser;
  ondemand::document document;
  if (const simdjson::error_code code = parser.iterate(bracketed, padded.size()).get(document)) throw invalidJson(code);
  try {
    Array values = JsonBuilder().buildArray(document.get_array(), 0);
    if (values.empty()) throw invalidJson(simdjson::EMPTY);
    const bool isAtEnd = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    if (values.size() > 1 || !isAtEnd) throw invalidJson(simdjson::TAPE_ERROR);
    return std::move(values.front());
  } catch (const simdjson::simdjson_error& error) {
    throw invalidJson(error.error(), placeOf(document, bracketed));
  }
}

}  // namespace tdscope
