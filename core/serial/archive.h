#pragma once
#include <boost/pfr/core.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "core/base/range.h"
#include "core/serial/encoding.h"

// Values as bytes, for the wire, for shards and for kept scans. It takes numbers, enums, the standard containers, any
// struct of those with no base class, and types with an Encoding. Equal values give equal bytes. The format is private:
// it follows the structs, so only the same build can read it.

namespace tdscope {

class HandleTable;

namespace archive {

template <typename Value>
concept HasEncoding = requires {
  &Encoding<Value>::write;
};
template <typename Value>
concept List = requires(Value list) {
  list.resize(0);
};
template <typename Value>
concept Number = (std::is_arithmetic_v<Value> && !std::is_same_v<Value, bool>) || std::is_same_v<Value, __int128_t>;

/// x86's long double ends in padding, which may hold anything.
template <typename Value>
inline constexpr std::size_t kBytes = (std::is_same_v<Value, long double> && std::numeric_limits<Value>::digits == 64)
                                          ? 10
                                          : sizeof(Value);

template <typename Value>
concept FlatList = List<Value> && requires(Value list) {
  list.data();
} && Number<typename Value::value_type> && !std::is_same_v<typename Value::value_type, long double>;

/// GCC and Clang spell an enum's value as a cast, "(Type)3", only if it has no name.
template <auto Value>
consteval bool isEnumerator() {
  return std::string_view(__PRETTY_FUNCTION__).find("= (") == std::string_view::npos;
}

/// Of an enum whose values count from 0.
template <typename Enum, std::size_t Counted = 0>
consteval std::size_t countEnumerators() {
  if constexpr (isEnumerator<static_cast<Enum>(Counted)>()) return countEnumerators<Enum, Counted + 1>();
  return Counted;
}

}  // namespace archive

class ArchiveWriter {
 public:
  /// Without `handles`, a handle is an Error.
  explicit ArchiveWriter(HandleTable* handles = nullptr) : m_handles(handles) {}

  [[nodiscard]] HandleTable* handles() const { return m_handles; }
  [[nodiscard]] std::string finish() { return std::move(m_bytes); }
  void writeBytes(const void* bytes, std::size_t count) { m_bytes.append(static_cast<const char*>(bytes), count); }

  template <typename Value>
  void write(const Value& value) {
    if constexpr (archive::HasEncoding<Value>) {
      Encoding<Value>::write(*this, value);
    } else if constexpr (archive::Number<Value> || std::is_same_v<Value, bool> || std::is_enum_v<Value>) {
      writeBytes(&value, archive::kBytes<Value>);
    } else if constexpr (archive::FlatList<Value>) {
      write(std::uint64_t{value.size()});
      if (!value.empty()) writeBytes(value.data(), value.size() * sizeof value[0]);
    } else if constexpr (std::ranges::range<Value>) {
      if constexpr (archive::List<Value>) write(std::uint64_t{value.size()});
      for (const auto& item : value) write(item);
    } else {
      boost::pfr::for_each_field(value, [this](const auto& field) { this->write(field); });
    }
  }
  template <typename First, typename Second>
  void write(const std::pair<First, Second>& both) {
    write(both.first);
    write(both.second);
  }
  template <typename Value>
  void write(const std::optional<Value>& value) {
    write(value.has_value());
    if (value) write(*value);
  }
  template <typename... Kinds>
  void write(const std::variant<Kinds...>& value) {
    write(static_cast<std::uint8_t>(value.index()));
    std::visit([this](const auto& held) { this->write(held); }, value);
  }

 private:
  HandleTable* m_handles;
  std::string m_bytes;
};

/// Makes room only for what has arrived. Every read throws Error if the bytes do not hold such a value.
class ArchiveReader {
 public:
  /// What the lists of one message may take once they are read, which is more than they take in it.
  static constexpr std::size_t kMostListBytes = 2 * kGiB;

  /// For a message from another program. A struct that has `isValid()` must pass it, however deep it lies, since code
  /// that takes one indexes and divides by its members. The bytes must outlive the reader.
  explicit ArchiveReader(std::string_view bytes, HandleTable* handles = nullptr) : m_rest(bytes), m_handles(handles) {}
  /// For what tdscope wrote under a checksum. That may be large, or half-made, as a scan's partial states are.
  [[nodiscard]] static ArchiveReader trusting(std::string_view bytes);

  [[noreturn]] static void refuse(std::string_view reason);

  [[nodiscard]] HandleTable* handles() const { return m_handles; }
  [[nodiscard]] bool isAtEnd() const { return m_rest.empty(); }
  [[nodiscard]] std::string_view readBytes(std::size_t count);
  /// One byte, which must be below `choices`.
  [[nodiscard]] std::uint8_t readChoice(std::size_t choices);
  /// The length of a list whose items each take `itemBytes` of memory.
  [[nodiscard]] std::size_t readCount(std::size_t itemBytes);

  template <typename Value>
  [[nodiscard]] Value read() {
    Value value{};
    readInto(value);
    return value;
  }

  template <typename Value>
  void readInto(Value& value) {
    if constexpr (archive::HasEncoding<Value>) {
      Encoding<Value>::read(*this, value);
    } else if constexpr (std::is_enum_v<Value>) {
      static_assert(sizeof(Value) == 1 && archive::countEnumerators<Value>() > 0);
      value = static_cast<Value>(readChoice(archive::countEnumerators<Value>()));
    } else if constexpr (std::is_same_v<Value, bool>) {
      value = readChoice(2) == 1;
    } else if constexpr (archive::Number<Value>) {
      std::memcpy(&value, readBytes(archive::kBytes<Value>).data(), archive::kBytes<Value>);
    } else if constexpr (archive::FlatList<Value>) {
      const std::string_view bytes = readBytes(readCount(sizeof value[0]) * sizeof value[0]);
      value.resize(bytes.size() / sizeof value[0]);
      if (!bytes.empty()) std::memcpy(value.data(), bytes.data(), bytes.size());
    } else if constexpr (archive::List<Value>) {
      readItems(value);
    } else if constexpr (std::ranges::range<Value>) {
      for (auto& item : value) readInto(item);
    } else {
      boost::pfr::for_each_field(value, [this](auto& field) { this->readInto(field); });
      if constexpr (requires { value.isValid(); }) {
        if (!m_isTrusting && !value.isValid()) refuse("its parts do not fit each other");
      }
    }
  }
  template <typename First, typename Second>
  void readInto(std::pair<First, Second>& both) {
    readInto(both.first);
    readInto(both.second);
  }
  template <typename Value>
  void readInto(std::optional<Value>& value) {
    value.reset();
    if (read<bool>()) value = read<Value>();
  }
  template <typename... Kinds>
  void readInto(std::variant<Kinds...>& value) {
    const std::size_t chosen = readChoice(sizeof...(Kinds));
    std::size_t kind = 0;
    const auto readIfChosen = [&]<typename Kind>(std::type_identity<Kind>) {
      if (kind++ == chosen) value.template emplace<Kind>(read<Kind>());
    };
    (readIfChosen(std::type_identity<Kinds>()), ...);
  }

 private:
  template <typename List>
  void readItems(List& items) {
    // Only JSON nests without end: a value that was parsed, within a few more.
    constexpr std::size_t kDeepest = 1024;
    constexpr std::size_t kItemBytes = sizeof(typename List::value_type);
    const std::size_t count = readCount(kItemBytes);
    if (++m_depth > kDeepest) refuse("its values are nested too deeply");
    items.clear();
    if constexpr (requires { items.reserve(0); }) items.reserve(std::min(count, m_rest.size() / kItemBytes / m_depth));
    for (std::size_t i = 0; i < count; ++i) readInto(items.emplace_back());
    --m_depth;
  }

  std::string_view m_rest;
  HandleTable* m_handles;
  bool m_isTrusting = false;
  std::size_t m_listBytes = 0;
  std::size_t m_depth = 0;
};

template <typename... Values>
[[nodiscard]] std::string serialised(const Values&... values) {
  ArchiveWriter writer;
  (writer.write(values), ...);
  return writer.finish();
}

/// For bytes that ArchiveReader::trusting() takes. Throws Error unless they hold exactly one.
template <typename Value>
[[nodiscard]] Value deserialised(std::string_view bytes) {
  ArchiveReader reader = ArchiveReader::trusting(bytes);
  auto value = reader.read<Value>();
  if (!reader.isAtEnd()) ArchiveReader::refuse("it goes on past its end");
  return value;
}

}  // namespace tdscope
