#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

// Python's json module writes these words. Each is swapped for a zero spelled as no writer spells it, so that the
// strict parser passes it on and the builder recognises it.
struct PythonWord {
  std::string_view word;
  std::string_view standIn;
  double value;
};
constexpr std::array<PythonWord, 3> kPythonWords{{
    {"NaN", "0E-00001", std::numeric_limits<double>::quiet_NaN()},
    {"Infinity", "0E-00002", std::numeric_limits<double>::infinity()},
    {"-Infinity", "0E-00003", -std::numeric_limits<double>::infinity()},
}};

std::string withStandIns(std::string_view text) {
  std::string out;
  bool inString = false;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const auto* word = inString ? kPythonWords.end() : std::ranges::find_if(kPythonWords, [&](const PythonWord& known) {
      return rest.starts_with(known.word);
    });
    if (word != kPythonWords.end()) {
      out += word->standIn;
      at += word->word.size();
      continue;
    }
    const std::size_t length = inString && rest.front() == '\\' ? 2 : 1;
    if (rest.front() == '"') inString = !inString;
    out += rest.substr(0, length);
    at += length;
  }
  return out;
}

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

class JsonBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  Json take() { return std::move(m_root); }

  bool null() override { return put({}); }
  bool boolean(bool value) override { return put(value); }
  bool number_integer(std::int64_t value) override { return put(value); }
  bool number_unsigned(std::uint64_t value) override { return put(value); }
  bool number_float(double value, const std::string& spelling) override {
    for (const PythonWord& word : kPythonWords) {
      if (spelling == word.standIn) return put(word.value);
    }
    const bool isInteger = spelling.find_first_not_of("-0123456789") == std::string::npos;
    return isInteger ? put(Json::LongInteger{spelling}) : put(value);
  }
  bool string(std::string& value) override { return put(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Json::Object()); }
  bool start_array(std::size_t /*size*/) override { return open(Json::Array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(std::string& name) override {
    m_open.back().add(std::move(name), {});
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::detail::exception& error) override {
    constexpr std::size_t kLongestMessage = 200;
    const std::string_view message = error.what();
    throw Error(ErrorKind::Format,
                fmt::format("not valid JSON: {}", message.substr(message.find("] ") + 2, kLongestMessage)));
  }

 private:
  bool open(Json container) {
    if (m_open.size() == Json::kMaxDepth) {
      throw Error(ErrorKind::Refused, fmt::format("JSON is nested deeper than the limit of {}", Json::kMaxDepth));
    }
    m_open.push_back(std::move(container));
    return true;
  }
  bool close() {
    Json finished = std::move(m_open.back());
    m_open.pop_back();
    return put(std::move(finished));
  }
  bool put(Json value) {
    if (m_open.empty()) {
      m_root = std::move(value);
    } else if (auto* array = m_open.back().as<Json::Array>()) {
      array->push_back(std::move(value));
    } else {
      m_open.back().as<Json::Object>()->back().second = std::move(value);
    }
    return true;
  }

  Json m_root;
  std::vector<Json> m_open;
};

Json fromElement(simdjson::dom::element element) {
  using Type = simdjson::dom::element_type;
  switch (element.type()) {
    case Type::OBJECT: {
      const simdjson::dom::object members = element;
      Json::Object object;
      object.reserve(members.size());
      for (const auto& [name, value] : members) object.emplace_back(name, fromElement(value));
      return object;
    }
    case Type::ARRAY: {
      const simdjson::dom::array items = element;
      Json::Array array;
      array.reserve(items.size());
      for (const simdjson::dom::element item : items) array.push_back(fromElement(item));
      return array;
    }
    case Type::STRING: return std::string_view(element);
    case Type::INT64: return std::int64_t{element};
    case Type::UINT64: return std::uint64_t{element};
    case Type::DOUBLE: return double{element};
    case Type::BOOL: return bool{element};
    default: return {};
  }
}

/// simdjson is several times as quick, but takes only strict JSON and does not say where a text goes wrong.
std::optional<Json> parseStrictly(std::string_view text) {
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  if (parser.allocate(text.size(), Json::kMaxDepth) != simdjson::SUCCESS ||
      parser.parse(text.data(), text.size()).get(root) != simdjson::SUCCESS)
    return std::nullopt;
  return fromElement(root);
}

}  // namespace

Json Json::parse(std::string_view text) {
  checkValueCount(text);
  if (auto strict = parseStrictly(text)) return std::move(*strict);
  std::string rewritten;
  if (text.find("NaN") != std::string_view::npos || text.find("Infinity") != std::string_view::npos) {
    rewritten = withStandIns(text);
    text = rewritten;
  }
  JsonBuilder builder;
  nlohmann::json::sax_parse(text.begin(), text.end(), &builder);
  return builder.take();
}

}  // namespace tdscope
