#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/base/small_vector.h"
#include "core/serial/encoding.h"

namespace tdscope {

/// A JSON value whose objects keep their order. simdjson parses it. It is ours because nlohmann-json's ordered object
/// inserts in linear time, which would make a dict of 100,000 leaves quadratic.
class Json {
 public:
  using Array = std::vector<Json>;
  using Member = std::pair<std::string, Json>;
  using Object = std::vector<Member>;

  static constexpr int kMaxDepth = 512;
  static constexpr std::int64_t kMaxValues = 20'000'000;

  /// An integer past 64 bits, which Python has, kept as it is written.
  struct LongInteger {
    std::string digits;
  };

  Json() = default;
  Json(LongInteger value) : m_value(std::move(value)) {}
  Json(bool value) : m_value(value) {}
  Json(int value) : m_value(std::int64_t{value}) {}
  Json(std::int64_t value) : m_value(value) {}
  Json(std::uint64_t value);
  Json(double value) : m_value(value) {}
  Json(const char* value) : m_value(std::string(value)) {}
  Json(std::string_view value) : m_value(std::string(value)) {}
  Json(std::string value) : m_value(std::move(value)) {}
  Json(Array value) : m_value(std::move(value)) {}
  Json(Object value) : m_value(std::move(value)) {}
  template <typename T>
  Json(const std::vector<T>& items) : m_value(Array(items.begin(), items.end())) {}
  template <typename T, std::size_t Inline>
  Json(const SmallVector<T, Inline>& items) : m_value(Array(items.begin(), items.end())) {}

  /// Also accepts a byte-order mark, and Python's NaN and Infinity. Throws Error, saying where the text goes wrong.
  [[nodiscard]] static Json parse(std::string_view text);

  enum class NonFinite : std::uint8_t { AsString, AsPython };
  /// Compact text. With AsString it is strict JSON, in which a non-finite number is "nan", "inf" or "-inf".
  [[nodiscard]] std::string dump(NonFinite nonFinite = NonFinite::AsString) const;

  /// The value if it is a T (bool, std::int64_t, double, std::string, Array or Object), else null.
  template <typename T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&m_value);
  }
  template <typename T>
  [[nodiscard]] T* as() {
    return std::get_if<T>(&m_value);
  }
  [[nodiscard]] bool isNull() const { return m_value.index() == 0; }

  /// The last member of that name, or null if there is none or this is no object.
  [[nodiscard]] const Json* find(std::string_view name) const;
  /// The member of that name if it is a T, else null.
  template <typename T>
  [[nodiscard]] const T* get(std::string_view name) const {
    const Json* member = find(name);
    return member != nullptr ? member->as<T>() : nullptr;
  }
  /// The value if it is a whole number, even one that is written as 25.0.
  [[nodiscard]] std::optional<std::int64_t> wholeNumber() const;
  /// The same of the member of that name.
  [[nodiscard]] std::optional<std::int64_t> wholeNumber(std::string_view name) const;
  /// Appends the items of nested lists, in C order. False unless they are nested as the sizes say.
  [[nodiscard]] bool appendItems(std::span<const std::int64_t> sizes, std::vector<const Json*>& items) const;
  /// A string as it is, and anything else as Python's JSON, which is kept in `buffer`.
  [[nodiscard]] const std::string& text(std::string& buffer) const {
    return as<std::string>() != nullptr ? *as<std::string>() : buffer = dump(NonFinite::AsPython);
  }
  /// Appends a member, turning null into an object first.
  Json& add(std::string name, Json value);

 private:
  friend struct Encoding<Json>;

  void write(std::string& out, NonFinite nonFinite) const;

  std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string, Array, Object, LongInteger>
      m_value;
};

/// As a tree, since its text would lose NaN and bytes that are not UTF-8.
template <>
struct Encoding<Json> {
  static void write(ArchiveWriter& writer, const Json& json);
  static void read(ArchiveReader& reader, Json& json);
};

}  // namespace tdscope
