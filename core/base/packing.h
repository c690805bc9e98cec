#pragma once
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <variant>

#include "core/base/fields.h"

// Plain data as bytes, for partial states and kept results. Equal values give equal bytes. Unlike the wire's reader,
// unpacked() checks only lengths: its bytes come from tdscope itself, under a checksum.

namespace tdscope {

template <typename Type>
concept PackedNumber = std::is_arithmetic_v<Type> || std::is_enum_v<Type>;
template <typename Type>
concept PackedList = std::ranges::sized_range<Type> && requires(Type list) {
  list.resize(0);
};
template <typename Type>
concept PackedArray =
    PackedList<Type> && std::ranges::contiguous_range<Type> && std::is_integral_v<std::ranges::range_value_t<Type>>;

/// x86's long double ends in padding, which may hold anything.
template <typename Number>
inline constexpr std::size_t kPackedBytes =
    std::is_same_v<Number, long double>&& std::numeric_limits<long double>::digits == 64 ? 10 : sizeof(Number);

struct Packer {
  std::string bytes;

  template <typename... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

  template <typename Value>
  void put(const Value& value) {
    if constexpr (PackedNumber<Value>) {
      bytes.append(reinterpret_cast<const char*>(&value), kPackedBytes<Value>);
    } else if constexpr (std::ranges::sized_range<Value>) {
      if constexpr (PackedList<Value>) put(std::uint64_t{value.size()});
      if constexpr (PackedArray<Value>) {
        if (!value.empty()) bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]);
      } else {
        for (const auto& item : value) put(item);
      }
    } else {
      visitFields(value, *this);
    }
  }
  template <typename Value>
  void put(const std::optional<Value>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <typename... Kinds>
  void put(const std::variant<Kinds...>& value) {
    put(static_cast<std::uint8_t>(value.index()));
    std::visit(*this, value);
  }
};

struct Unpacker {
  std::string_view rest;

  /// Throws Error.
  [[noreturn]] static void refuse();

  template <typename... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

  void take(void* out, std::size_t byteSize) {
    if (byteSize > rest.size()) refuse();
    if (byteSize > 0) std::memcpy(out, rest.data(), byteSize);
    rest.remove_prefix(byteSize);
  }

  template <typename Value>
  void get(Value& value) {
    if constexpr (PackedNumber<Value>) {
      take(&value, kPackedBytes<Value>);
    } else if constexpr (std::ranges::sized_range<Value>) {
      if constexpr (PackedList<Value>) {
        const auto count = next<std::uint64_t>();
        if (count > rest.size()) refuse();
        value.resize(count);
      }
      if constexpr (PackedArray<Value>) {
        take(value.data(), value.size() * sizeof value[0]);
      } else {
        for (auto& item : value) get(item);
      }
    } else {
      visitFields(value, *this);
    }
  }
  template <typename Value>
  void get(std::optional<Value>& value) {
    value = next<bool>() ? std::optional(next<Value>()) : std::nullopt;
  }
  template <typename... Kinds>
  void get(std::variant<Kinds...>& value) {
    const auto chosen = next<std::uint8_t>();
    std::size_t kind = 0;
    ((kind++ == chosen ? void(value = next<Kinds>()) : void()), ...);
  }

  template <typename Value>
  [[nodiscard]] Value next() {
    Value value{};
    get(value);
    return value;
  }
};

template <typename... Values>
[[nodiscard]] std::string packed(const Values&... values) {
  Packer packer;
  packer(values...);
  return std::move(packer.bytes);
}

/// Throws Error unless the bytes hold exactly one.
template <typename Value>
[[nodiscard]] Value unpacked(std::string_view bytes) {
  Unpacker unpacker{bytes};
  auto value = unpacker.next<Value>();
  if (!unpacker.rest.empty()) Unpacker::refuse();
  return value;
}

}  // namespace tdscope
