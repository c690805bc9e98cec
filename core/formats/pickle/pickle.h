#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/job.h"
#include "core/tensor/sources/source.h"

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
  bool isStoredAsUtf8 = false;  ///< Of Bytes, as protocols before 3 write them.
  std::uint32_t place = 0;      ///< In Pickle::objects().
  std::int64_t integer = 0;
  double real = 0;
  /// Of Text, and of Bytes that are short or `stored` nowhere; for a Name, "module.name"; for a LongInt, its digits.
  std::string text;
  Range stored;  ///< Where Text or Bytes lie in the file.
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
  [[nodiscard]] const PickleObject& at(std::size_t position) const;
  [[nodiscard]] std::size_t count() const;
  /// The entry with that text as its key, or null.
  [[nodiscard]] const PickleObject* find(std::string_view key) const;
  /// Throws Error unless it is an Int.
  [[nodiscard]] std::int64_t toInteger() const;
  /// True for a reference to a storage, and for the names by which torch and NumPy rebuild an array.
  [[nodiscard]] bool marksTensorData() const;
  /// True for joblib's stand-in for an array. Its one item is the array's Bytes or, if it holds objects, the array.
  [[nodiscard]] bool isJoblibArray() const { return calledName().ends_with("joblib.numpy_pickle.NumpyArrayWrapper"); }
  /// True for a Call of a function that makes an instance of the class that is its first argument.
  [[nodiscard]] bool isMadeByHelper() const;
  /// "datetime.date", "list", ...
  [[nodiscard]] std::string className() const;
};

/// A pickle of protocol 0 to 5, parsed. Nothing in it is imported or executed. Objects may refer to each other in
/// cycles.
class Pickle {
 public:
  static constexpr std::size_t kMaxObjects = 4'000'000;

  /// The one that starts at `byteOffset`. Long bytes are not read. Blocks, and throws Error and Cancelled.
  Pickle(SourcePtr file, std::int64_t byteOffset, const Job& job, std::size_t mostObjects = kMaxObjects);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  [[nodiscard]] const PickleObject& root() const { return *m_root; }
  [[nodiscard]] std::span<const PickleObject* const> objects() const { return m_objects; }
  /// The offset after its last byte.
  [[nodiscard]] std::int64_t end() const { return m_end; }
  /// The content of Bytes, or of Python 2's Text, mapped if it lies plainly in a mapped file. Knowing `byteSize` spares
  /// reading what is stored as UTF-8. Throws Error for any other object.
  [[nodiscard]] SourcePtr bytesOf(const PickleObject& object,
                                  std::optional<std::int64_t> byteSize = std::nullopt) const;

 private:
  class Machine;

  SourcePtr m_file;
  std::vector<std::vector<PickleObject>> m_blocks;  // none grows past what was reserved, so the objects stay put
  std::vector<const PickleObject*> m_objects;
  const PickleObject* m_root = nullptr;
  std::int64_t m_end = 0;
};

}  // namespace tdscope
