#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/dict/tensor_dict.h"

namespace tdscope {

struct ElementField;

/// What one element of an array is, as NumPy, Zarr and HDF5 describe it. All elements of an array are of one size.
struct ElementType {
  enum class Kind : std::uint8_t {
    Number,
    Bytes,  ///< Text or other bytes, padded with zeros.
    Utf32,
    Raw,
    Record,
    Object,  ///< A pointer into the process that wrote it.
    Unknown,
  };

  Kind kind = Kind::Unknown;
  std::int64_t byteSize = 0;  ///< Not counting `shape`.
  DType dtype = DType::UInt8;
  bool isBigEndian = false;
  Shape shape;                       ///< Of an element that is itself an array.
  std::vector<ElementField> fields;  ///< Of a record.
  std::string name;                  ///< Of an unknown type, or of times that are shown as their integers.

  [[nodiscard]] static ElementType ofNumber(DType dtype, bool isBigEndian = false);
  /// Of a NumPy type code, such as "<f4", "|S10" or "<M8[s]". Throws Error for an absurd size.
  [[nodiscard]] static ElementType ofNumpyCode(std::string_view code);
  /// Of such a code or, for a record, a list of [name, type] and [name, type, shape]. Throws Error.
  [[nodiscard]] static ElementType ofNumpyDescription(const Json& description);

  /// Throws Error past the limits.
  [[nodiscard]] std::int64_t wholeByteSize() const { return checkedByteSize(shape, byteSize); }
  [[nodiscard]] bool holdsObjects() const;
};

struct ElementField {
  std::string name;
  std::int64_t byteOffset = 0;
  ElementType type;
};

/// The dtype itself if NumPy has it, else the narrowest that NumPy has and that holds all its values.
[[nodiscard]] DType nearestNumpyType(DType dtype);
/// "<f4", for a dtype that NumPy has.
[[nodiscard]] std::string numpyCode(DType dtype);

}  // namespace tdscope
