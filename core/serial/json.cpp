#include "core/serial/json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace tdscope {
namespace {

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
  } else if (const auto* written = as<LongInteger>()) {
    out += written->digits;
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

std::optional<std::int64_t> Json::wholeNumber() const {
  if (const auto* integer = as<std::int64_t>()) return *integer;
  const auto* real = as<double>();
  if (real == nullptr || std::trunc(*real) != *real || std::abs(*real) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

std::optional<std::int64_t> Json::wholeNumber(std::string_view name) const {
  const Json* member = find(name);
  return member != nullptr ? member->wholeNumber() : std::nullopt;
}

Json& Json::add(std::string name, Json value) {
  constexpr std::size_t kUsualMembers = 10;
  if (isNull()) m_value.emplace<Object>().reserve(kUsualMembers);
  std::get<Object>(m_value).emplace_back(std::move(name), std::move(value));
  return *this;
}

bool Json::appendItems(std::span<const std::int64_t> sizes, std::vector<const Json*>& items) const {
  if (sizes.empty()) {
    items.push_back(this);
    return true;
  }
  const auto* list = as<Array>();
  return list != nullptr && std::ssize(*list) == sizes.front() &&
         std::ranges::all_of(*list, [&](const Json& item) { return item.appendItems(sizes.subspan(1), items); });
}

}  // namespace tdscope
