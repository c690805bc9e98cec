#pragma once
#include <array>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/base/fields.h"
#include "core/base/json.h"
#include "core/service/wire/well_formed.h"
#include "core/vocabulary/handle.h"

namespace tdscope {

// Requests and answers as bytes. The format is private, and both ends are of one build. The reader trusts nothing: it
// makes room only for what has arrived, and refuses a value that its users could not take safely.

/// One end's account of the handles that cross a connection.
class HandleTable {
 public:
  virtual ~HandleTable() = default;

  // Neither is called for a handle that names nothing. Both throw Error for one that is not of this connection.
  virtual void noteSent(const Handle& handle) = 0;
  [[nodiscard]] virtual Handle received(std::uint64_t id) = 0;
};

template <typename Type>
concept WireNumber = std::is_arithmetic_v<Type> || std::is_enum_v<Type>;

/// Every plain struct of ours.
template <typename Type>
concept PlainStruct = std::is_aggregate_v<Type>;

class WireWriter {
 public:
  explicit WireWriter(HandleTable& handles) : m_handles(handles) {}

  [[nodiscard]] std::string finish() { return std::move(m_bytes); }

  template <WireNumber Number>
  void write(Number value) {
    m_bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <PlainStruct Plain>
  void write(const Plain& value) {
    const auto writeAll = [this](const auto&... fields) { (this->write(fields), ...); };
    visitFields(value, writeAll);
  }
  template <typename Item>
  void write(const std::vector<Item>& items) {
    write(std::uint64_t{items.size()});
    for (const Item& item : items) write(item);
  }
  template <typename Item, std::size_t Count>
  void write(const std::array<Item, Count>& items) {
    for (const Item& item : items) write(item);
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
  void write(const std::string& text);
  void write(const Shape& shape);
  void write(const Handle& handle);
  /// As a tree, since its text would lose NaN and bytes that are not UTF-8.
  void write(const Json& json);
  void write(const Attributes& attributes) { write(attributes ? *attributes : Json()); }
  // These two are most of what crosses a link, so they are laid out to compress well.
  void write(const std::vector<Extremes>& cells);
  void write(const Pixels& pixels);

 private:
  HandleTable& m_handles;
  std::string m_bytes;
};

class WireReader {
 public:
  /// What the lists of one message may take once they are read, which is more than they take in it.
  static constexpr std::size_t kMostListBytes = 2 * kGiB;

  WireReader(std::string bytes, HandleTable& handles) : m_bytes(std::move(bytes)), m_handles(handles) {}

  /// Throws Error if the bytes do not hold one.
  template <typename Value>
  [[nodiscard]] Value read() {
    Value value{};
    load(value);
    return value;
  }

  [[noreturn]] static void refuse(std::string_view reason);

 private:
  template <WireNumber Number>
  void load(Number& value) {
    if constexpr (std::is_enum_v<Number>) {
      value = static_cast<Number>(readChoice(static_cast<std::size_t>(lastValueOf(Number{})) + 1));
    } else if constexpr (std::is_same_v<Number, bool>) {
      value = readChoice(2) == 1;
    } else {
      std::memcpy(&value, take(sizeof value).data(), sizeof value);
    }
  }
  template <PlainStruct Plain>
  void load(Plain& value) {
    const auto loadAll = [this](auto&... fields) { (this->load(fields), ...); };
    visitFields(value, loadAll);
    if constexpr (requires { isWellFormed(value); }) {
      if (!isWellFormed(value)) refuse("its parts do not fit each other");
    }
  }
  template <typename Item>
  void load(std::vector<Item>& items) {
    const std::size_t count = readCount(sizeof(Item));
    items.reserve(std::min(count, bytesLeft() / sizeof(Item) / (m_depth + 1)));
    for (std::size_t i = 0; i < count; ++i) load(items.emplace_back());
  }
  template <typename Item, std::size_t Count>
  void load(std::array<Item, Count>& items) {
    for (Item& item : items) load(item);
  }
  template <typename First, typename Second>
  void load(std::pair<First, Second>& both) {
    load(both.first);
    load(both.second);
  }
  template <typename Value>
  void load(std::optional<Value>& value) {
    if (read<bool>()) value = read<Value>();
  }
  template <typename... Kinds>
  void load(std::variant<Kinds...>& value) {
    const std::size_t chosen = readChoice(sizeof...(Kinds));
    std::size_t kind = 0;
    ((kind++ == chosen ? void(value = read<Kinds>()) : void()), ...);
  }
  void load(std::string& text);
  void load(Shape& shape);
  void load(Handle& handle);
  void load(Json& json);
  void load(Attributes& attributes) {
    auto json = read<Json>();
    if (auto* members = json.as<Json::Object>()) attributes = attributesFrom(std::move(*members));
  }
  void load(std::vector<Extremes>& cells);
  void load(Pixels& pixels);

  [[nodiscard]] std::size_t bytesLeft() const { return m_bytes.size() - m_at; }
  [[nodiscard]] std::string_view take(std::size_t byteSize);
  /// One byte, which must be below `choices`.
  [[nodiscard]] std::uint8_t readChoice(std::size_t choices);
  /// The length of a list whose items each take `itemBytes` of memory.
  [[nodiscard]] std::size_t readCount(std::size_t itemBytes);

  std::string m_bytes;
  HandleTable& m_handles;
  std::size_t m_at = 0;
  std::size_t m_listBytes = 0;
  std::size_t m_depth = 0;  // of JSON values within each other
};

}  // namespace tdscope
