#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <tuple>

#include "core/base/error.h"

namespace tdscope {
namespace {

struct Character {
  char32_t code = 0;
  std::size_t length = 1;
  bool valid = false;
};

Character firstCharacter(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1, true};
  const Character invalid{lead, 1, false};
  if (lead < 0xC2 || lead > 0xF4) return invalid;
  const std::size_t length = lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4);
  if (text.size() < length) return invalid;
  char32_t code = lead & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    if ((next & 0xC0U) != 0x80) return invalid;
    code = code << 6U | (next & 0x3FU);
  }
  constexpr std::array<char32_t, 5> kSmallest{0, 0, 0x80, 0x800, 0x10000};
  if (code < kSmallest[length] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return invalid;
  return {code, length, true};
}

bool isControl(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

enum class Dialect : std::uint8_t { Display, Shell, Python };

std::string escaped(std::string_view text, Dialect dialect) {
  std::string out;
  while (!text.empty()) {
    const Character character = firstCharacter(text);
    const auto code = static_cast<std::uint32_t>(character.code);
    const std::string_view bytes = text.substr(0, character.length);
    text.remove_prefix(character.length);
    if (character.valid && !isControl(code)) {
      if (dialect != Dialect::Display && (code == '\\' || code == '\'')) out += '\\';
      out += bytes;
    } else if (code == '\n' || code == '\t') {
      out += code == '\n' ? "\\n" : "\\t";
    } else if (dialect == Dialect::Shell) {
      for (const char byte : bytes) out += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    } else if (!character.valid && dialect == Dialect::Python) {
      out += fmt::format("\\udc{:02x}", code);
    } else {
      out += code < 0x100 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
    }
  }
  return out;
}

}  // namespace

std::string formatCount(std::int64_t count) {
  std::string text = std::to_string(count);
  const std::size_t sign = count < 0 ? 1 : 0;
  for (std::size_t at = text.size(); at > sign + 3;) text.insert(at -= 3, 1, ',');
  return text;
}

std::string formatCount(std::int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", formatCount(count), count == 1 ? one : many);
}

std::string formatAge(std::int64_t time) {
  const std::int64_t now = std::time(nullptr);
  const std::int64_t seconds = now - std::clamp<std::int64_t>(time, 0, now);
  for (const auto& [length, unit] : {std::pair{86'400, "days"}, {3600, "hours"}, {60, "minutes"}}) {
    if (seconds / length >= 2) return formatCount(seconds / length) + " " + unit;
  }
  return formatCount(seconds, "second", "seconds");
}

std::tm localTime() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  ::localtime_r(&now, &parts);
  return parts;
}

std::string formatBytes(std::int64_t bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes > -1024 && bytes < 1024) return std::to_string(bytes) + " B";
  auto value = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; std::abs(value) >= 1024; ++unit) value /= 1024;
  const int decimals = std::abs(value) >= 100 ? 0 : (std::abs(value) >= 10 ? 1 : 2);
  std::array<char, 16> digits{};
  char* end = std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals).ptr;
  return std::string(digits.data(), end).append(" ").append(kUnits[unit]);
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += separator;
    text += parts[i];
  }
  return text;
}

std::string joinSome(const std::vector<std::string>& parts) {
  constexpr std::ptrdiff_t kMostNamed = 8;
  if (std::ssize(parts) <= kMostNamed) return join(parts, ", ");
  return join({parts.begin(), parts.begin() + kMostNamed}, ", ") + " and " +
         formatCount(std::ssize(parts) - kMostNamed) + " more";
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string_view withoutPythonModule(std::string_view name) {
  for (const std::string_view prefix : {"torch.", "np.", "numpy."}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return name;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  return first == std::string_view::npos ? text.substr(0, 0)
                                         : text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::int64_t parseInteger(std::string_view text, std::string_view what) {
  text = trim(text);
  std::string digits(text.substr(text.starts_with('+') ? 1 : 0));
  std::erase(digits, '_');
  std::int64_t value = 0;
  const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (failure == std::errc::result_out_of_range) {
    throw Error(ErrorKind::Argument, fmt::format("{} {} does not fit in 64 bits", what, text));
  }
  if (failure != std::errc() || end != digits.data() + digits.size()) {
    throw Error(ErrorKind::Argument, fmt::format("{} must be a whole number, not '{}'", what, text));
  }
  return value;
}

bool isBeforeByNumbers(std::string_view a, std::string_view b) {
  // A number counts by its length and digits, and stands among the other bytes where the digits do.
  const auto takeFirst = [](std::string_view& text) {
    const auto isDigit = [](char byte) { return byte >= '0' && byte <= '9'; };
    const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, isDigit) - text.begin());
    const auto byte = static_cast<unsigned char>(length > 0 ? '0' : text.front());
    std::string_view digits = text.substr(0, length);
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), length));
    text.remove_prefix(std::max<std::size_t>(length, 1));
    return std::tuple(byte, digits.size(), digits);
  };
  while (!a.empty() && !b.empty()) {
    if (const auto order = takeFirst(a) <=> takeFirst(b); order != 0) return order < 0;
  }
  return a.empty() && !b.empty();
}

bool isPlainAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; });
}

bool isUtf8(std::string_view text) {
  while (!text.empty()) {
    const Character character = firstCharacter(text);
    if (!character.valid) return false;
    text.remove_prefix(character.length);
  }
  return true;
}

std::int64_t countCharacters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80; });
}

std::string printable(std::string_view text) {
  return isPlainAscii(text) ? std::string(text) : escaped(text, Dialect::Display);
}

std::string printableUpTo(std::string_view text, std::size_t longest) {
  if (text.size() <= longest) return printable(text);
  while ((static_cast<unsigned char>(text[longest]) & 0xC0U) == 0x80 && longest > 0)
    --longest;  // not inside a character
  return printable(text.substr(0, longest)) + "…";
}

std::string printableLines(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.push_back(printable(line));
  return join(lines, "\n");
}

std::string lowerCased(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return lower;
}

std::string csvField(std::string_view text, char separator) {
  std::string field = printable(text);
  if (field.find_first_of("=+-@") == 0) field.insert(0, "'");
  if (field.find_first_of(std::string{separator, '"'}) == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char letter : field) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string htmlEscaped(std::string_view text) {
  constexpr std::string_view kMarkup = "&<>\"'";
  std::string out;
  for (const char letter : printable(text))
    out += kMarkup.find(letter) == std::string_view::npos ? std::string(1, letter) : fmt::format("&#{};", int{letter});
  return out;
}

std::string shellQuoted(std::string_view text) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) return std::string(text);
  if (printable(text) != text) return "$'" + escaped(text, Dialect::Shell) + "'";
  std::string out = "'";
  for (const char c : text) out += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return out + "'";
}

std::string pythonQuoted(std::string_view text) { return "'" + escaped(text, Dialect::Python) + "'"; }

}  // namespace tdscope
