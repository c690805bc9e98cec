#include "core/base/json.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/base/error.h"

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
    return put(value);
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

void writeString(std::string& out, const std::string& text) {
  const bool plain = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
  if (plain) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    // ASCII only, so that no byte of a key can act on a terminal.
    out += nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  }
}

void writeNumber(std::string& out, double value, Json::NonFinite nonFinite) {
  const bool python = nonFinite == Json::NonFinite::AsPython;
  if (std::isnan(value)) {
    out += python ? "NaN" : "\"nan\"";
  } else if (std::isinf(value)) {
    out += fmt::format(fmt::runtime(python ? "{}Infinity" : "\"{}inf\""), value < 0 ? "-" : "");
  } else {
    const std::string text = fmt::format("{}", value);
    out += text;
    if (text.find_first_of(".e") == std::string::npos) out += ".0";
  }
}

}  // namespace

Json::Json(std::uint64_t value) : m_value(value) {
  if (std::in_range<std::int64_t>(value)) m_value = static_cast<std::int64_t>(value);
}

Json Json::parse(std::string_view text) {
  std::string rewritten;
  if (text.find("NaN") != std::string_view::npos || text.find("Infinity") != std::string_view::npos) {
    rewritten = withStandIns(text);
    text = rewritten;
  }
  JsonBuilder builder;
  nlohmann::json::sax_parse(text.begin(), text.end(), &builder);
  return builder.take();
}

std::string Json::dump(NonFinite nonFinite) const {
  std::string out;
  write(out, nonFinite);
  return out;
}

void Json::write(std::string& out, NonFinite nonFinite) const {
  if (const auto* object = as<Object>()) {
    out += '{';
    for (const Member& member : *object) {
      if (&member != object->data()) out += ',';
      writeString(out, member.first);
      out += ':';
      member.second.write(out, nonFinite);
    }
    out += '}';
  } else if (const auto* array = as<Array>()) {
    out += '[';
    for (const Json& item : *array) {
      if (&item != array->data()) out += ',';
      item.write(out, nonFinite);
    }
    out += ']';
  } else if (const auto* text = as<std::string>()) {
    writeString(out, *text);
  } else if (const auto* real = as<double>()) {
    writeNumber(out, *real, nonFinite);
  } else if (const auto* integer = as<std::int64_t>()) {
    out += std::to_string(*integer);
  } else if (const auto* large = as<std::uint64_t>()) {
    out += std::to_string(*large);
  } else if (const auto* flag = as<bool>()) {
    out += *flag ? "true" : "false";
  } else {
    out += "null";
  }
}

const Json* Json::find(std::string_view name) const {
  const auto* object = as<Object>();
  if (object == nullptr) return nullptr;
  const auto found =
      std::find_if(object->rbegin(), object->rend(), [&](const Member& member) { return member.first == name; });
  return found == object->rend() ? nullptr : &found->second;
}

Json& Json::add(std::string name, Json value) {
  if (isNull()) m_value = Object();
  std::get<Object>(m_value).emplace_back(std::move(name), std::move(value));
  return *this;
}

}  // namespace tdscope
