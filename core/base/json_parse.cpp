#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <iterator>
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

const PythonWord* pythonWordAt(std::string_view text) {
  for (const PythonWord& known : kPythonWords) {
    if (text.starts_with(known.word)) return &known;
  }
  return nullptr;
}

/// Empty if the text has none of those words outside its strings.
std::optional<std::string> withStandIns(std::string_view text) {
  if (text.find("NaN") == std::string_view::npos && text.find("Infinity") == std::string_view::npos)
    return std::nullopt;
  std::string out;
  std::size_t copied = 0;
  bool inString = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      inString = !inString;
    } else if (inString) {
      if (text[at] == '\\') ++at;
    } else if (const PythonWord* found = pythonWordAt(text.substr(at))) {
      out.append(text.substr(copied, at - copied)).append(found->standIn);
      copied = at + found->word.size();
      at = copied - 1;
    }
  }
  if (copied == 0) return std::nullopt;
  return out.append(text.substr(copied));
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

/// Gathers the items of all open arrays and objects on two stacks, so that each is allocated once, when its size is
/// known.
class JsonBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit JsonBuilder(bool hasStandIns) : m_hasStandIns(hasStandIns) {}

  Json take() { return std::move(m_items.front()); }

  bool null() override { return put({}); }
  bool boolean(bool value) override { return put(value); }
  bool number_integer(std::int64_t value) override { return put(value); }
  bool number_unsigned(std::uint64_t value) override { return put(value); }
  bool number_float(double value, const std::string& spelling) override {
    for (const PythonWord& word : kPythonWords) {
      if (m_hasStandIns && spelling == word.standIn) return put(word.value);
    }
    const bool isInteger = spelling.find_first_not_of("-0123456789") == std::string::npos;
    return isInteger ? put(Json::LongInteger{spelling}) : put(value);
  }
  // Strings are copied, since the parser would have to grow a new buffer for each one that was moved out.
  bool string(std::string& value) override { return put(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open({true, m_members.size()}); }
  bool start_array(std::size_t /*size*/) override { return open({false, m_items.size()}); }
  bool end_object() override { return close(m_members); }
  bool end_array() override { return close(m_items); }
  bool key(std::string& name) override {
    m_members.emplace_back(name, Json());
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
  struct OpenContainer {
    bool isObject = false;
    std::size_t first = 0;  ///< Where its items start on their stack.
  };

  bool open(OpenContainer container) {
    if (m_open.size() == Json::kMaxDepth) {
      throw Error(ErrorKind::Refused, fmt::format("JSON is nested deeper than the limit of {}", Json::kMaxDepth));
    }
    m_open.push_back(container);
    return true;
  }
  template <typename Item>
  bool close(std::vector<Item>& stack) {
    const auto first = stack.begin() + static_cast<std::ptrdiff_t>(m_open.back().first);
    std::vector<Item> items(std::make_move_iterator(first), std::make_move_iterator(stack.end()));
    stack.erase(first, stack.end());
    m_open.pop_back();
    return put(std::move(items));
  }
  bool put(Json value) {
    if (!m_open.empty() && m_open.back().isObject) {
      m_members.back().second = std::move(value);
    } else {
      m_items.push_back(std::move(value));
    }
    return true;
  }

  bool m_hasStandIns;
  std::vector<OpenContainer> m_open;
  Json::Array m_items;  ///< In the end, it holds only the whole document.
  Json::Object m_members;
};

}  // namespace

Json Json::parse(std::string_view text) {
  checkValueCount(text);
  const std::optional<std::string> rewritten = withStandIns(text);
  if (rewritten) text = *rewritten;
  JsonBuilder builder(rewritten.has_value());
  nlohmann::json::sax_parse(text.begin(), text.end(), &builder);
  return builder.take();
}

}  // namespace tdscope
