#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tdscope {

/// One object of a pickle, as data. What Python would import is a name, and what it would call is a record of the call.
struct PickleObject {
  enum class Kind : std::uint8_t {
    None,
    Bool,
    Int,
    LongInt,
    Float,
    Text,
    Bytes,
    List,
    Tuple,
    Dict,
    Name,
    Call,
    PersistentId
  };

  Kind kind = Kind::None;
  std::int64_t integer = 0;
  double real = 0;
  std::string text;  ///< Of Text and Bytes; for a Name, "module.name"; for a LongInt, its digits.
  /// Of a List or Tuple. For a Call, what was appended to its result. For a PersistentId, the one id.
  std::vector<const PickleObject*> items;
  /// Of a Dict, or what was set on a Call's result.
  std::vector<std::pair<const PickleObject*, const PickleObject*>> entries;
  const PickleObject* callee = nullptr;
  const PickleObject* arguments = nullptr;
  const PickleObject* state = nullptr;

  /// For a Call of a Name, that name; else empty.
  [[nodiscard]] std::string_view calledName() const;
  /// Throws Error if a Call has no such argument, or a List or Tuple no such item.
  [[nodiscard]] const PickleObject& at(std::size_t place) const;
  [[nodiscard]] std::size_t count() const;
  /// The entry with that text as its key, or null.
  [[nodiscard]] const PickleObject* find(std::string_view key) const;
  /// Throws Error unless it is an Int.
  [[nodiscard]] std::int64_t toInteger() const;
  /// True for a reference to a storage, and for the names by which torch and NumPy rebuild an array.
  [[nodiscard]] bool marksTensorData() const;
  /// "datetime.date", "list", ...
  [[nodiscard]] std::string className() const;
};

/// A pickle of protocol 0 to 5, parsed. Nothing in it is imported or executed. Objects may refer to each other in
/// cycles.
class Pickle {
 public:
  static constexpr std::size_t kMaxObjects = 4'000'000;

  /// Throws Error.
  explicit Pickle(std::string_view bytes);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  [[nodiscard]] const PickleObject& root() const { return *m_root; }
  [[nodiscard]] std::span<const PickleObject> objects() const { return m_objects; }

 private:
  std::vector<PickleObject> m_objects;  // never grows past what was reserved, so its items stay put
  const PickleObject* m_root;
};

}  // namespace tdscope
