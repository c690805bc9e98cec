#include "core/base/typed_numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope {

namespace {

/// Its value is `digits` times ten to the `exponent`.
struct Decimal {
  std::string digits;  ///< After a minus sign, if it is negative.
  int exponent = 0;
};

/// Commas count only between groups of three, since "0,5" and "0,500" are as likely a half.
bool hasThousandsSeparators(std::string_view whole) {
  const std::vector<std::string_view> groups = split(whole, ',');
  return !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' &&
         std::all_of(groups.begin() + 1, groups.end(), [](std::string_view group) { return group.size() == 3; });
}

std::optional<Decimal> parseDecimal(std::string_view typed) {
  constexpr std::array<std::pair<char, int>, 5> kSuffixes{{{'%', -2}, {'k', 3}, {'m', 6}, {'g', 9}, {'t', 12}}};
  std::string text = lowerCased(trim(typed));
  std::erase(text, '_');
  Decimal number{text.starts_with('-') ? "-" : ""};
  if (text.find_first_of("+-") == 0) text.erase(0, 1);
  for (const auto& [suffix, exponent] : kSuffixes) {
    if (!text.ends_with(suffix)) continue;
    text = trim(std::string_view(text).substr(0, text.size() - 1));
    number.exponent = exponent;
    break;
  }
  if (const std::size_t mark = text.find('e'); mark != std::string::npos) {
    const char* start = text.data() + mark + (text[mark + 1] == '+' ? 2 : 1);
    std::int16_t power = 0;
    const auto [end, failure] = std::from_chars(start, std::as_const(text).data() + text.size(), power);
    if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
    number.exponent += power;
    text.resize(mark);
  }
  const std::size_t point = std::min(text.find('.'), text.size());
  std::string digits = text.substr(0, point);
  if (hasThousandsSeparators(digits)) std::erase(digits, ',');
  const std::string fraction = text.substr(std::min(point + 1, text.size()));
  digits += fraction;
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
  return Decimal{number.digits + digits, number.exponent - static_cast<int>(fraction.size())};
}

}  // namespace

std::int64_t parseTypedInteger(std::string_view text, std::string_view what) {
  std::int64_t value = 0;
  if (const auto [end, failure] = std::from_chars(text.begin(), text.end(), value);
      failure == std::errc() && end == text.end())
    return value;  // as each of a list of millions is
  auto number = parseDecimal(text);
  if (number && number->digits.find_first_not_of("-0") == std::string::npos) return 0;
  for (; number && number->exponent < 0 && number->digits.ends_with('0'); ++number->exponent) number->digits.pop_back();
  if (!number || number->exponent < 0)
    throw Error(ErrorKind::Argument, fmt::format("{} must be a whole number, not '{}'", what, trim(text)));
  constexpr int kPastAnyInteger = 20;
  number->digits.append(static_cast<std::size_t>(std::min(number->exponent, kPastAnyInteger)), '0');
  if (std::from_chars(number->digits.data(), number->digits.data() + number->digits.size(), value).ec == std::errc())
    return value;
  throw Error(ErrorKind::Argument, fmt::format("{} {} does not fit in 64 bits", what, trim(text)));
}

double parseAmount(std::string_view text, std::string_view what) {
  const auto number = parseDecimal(text);
  const std::string plain = number ? fmt::format("{}e{}", number->digits, number->exponent) : "";
  double value = 0;
  if (std::from_chars(plain.data(), plain.data() + plain.size(), value).ec == std::errc() && value >= 0) return value;
  throw Error(ErrorKind::Argument, fmt::format("{} must be a number of 0 or more, not '{}'", what, text));
}

std::vector<double> parseAmounts(std::string_view text, std::string_view what) {
  text = trim(text);
  if ((text.starts_with('[') && text.ends_with(']')) || (text.starts_with('(') && text.ends_with(')')))
    text = text.substr(1, text.size() - 2);
  std::vector<double> amounts;
  for (const std::string_view item : split(text, text.find(',') != std::string_view::npos ? ',' : ' ')) {
    if (!trim(item).empty()) amounts.push_back(parseAmount(trim(item), what));
  }
  return amounts;
}

}  // namespace tdscope
