#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/small_vector.h"
#include "core/serial/encoding.h"

namespace tdscope {

using Shape = SmallVector<std::int64_t, 4>;

inline constexpr std::size_t kMaxRank = 64;
/// Far below the end of int64, so that the sum or difference of a few offsets cannot overflow.
inline constexpr std::int64_t kMaxTensorBytes = std::int64_t{1} << 60;

/// Throws the Error that says what checkedByteSize() found wrong.
[[noreturn]] void refuseShape(const Shape& shape);

/// Throws Error if a size is negative, or the rank or the bytes pass their limit.
[[nodiscard]] inline std::int64_t checkedByteSize(const Shape& shape, std::int64_t itemBytes) {
  // Zeros are left out of the product, so that the strides of an empty tensor cannot overflow either.
  bool empty = false;
  for (const std::int64_t size : shape) {
    empty = empty || size == 0;
    if (size < 0 || (size > 0 && __builtin_mul_overflow(itemBytes, size, &itemBytes))) refuseShape(shape);
  }
  if (shape.size() > kMaxRank || itemBytes > kMaxTensorBytes) refuseShape(shape);
  return empty ? 0 : itemBytes;
}
[[nodiscard]] inline std::int64_t elementCount(const Shape& shape) { return checkedByteSize(shape, 1); }
/// For totals over many leaves: stops at the largest int64.
[[nodiscard]] std::int64_t saturatingAdd(std::int64_t a, std::int64_t b);

[[nodiscard]] bool startsWith(const Shape& shape, const Shape& prefix);
/// The first `count` sizes.
[[nodiscard]] Shape leadingSizes(const Shape& shape, std::size_t count);
/// The leading sizes on which the two agree.
[[nodiscard]] Shape commonPrefix(const Shape& a, const Shape& b);
/// `shape` with its first `count` sizes replaced by `leading`.
[[nodiscard]] Shape withLeading(const Shape& shape, std::size_t count, const Shape& leading);
/// The index of the element at a C-order position.
[[nodiscard]] Shape unravel(std::int64_t position, const Shape& shape);

/// The extent of the largest box that starts at `corner` and is at most `count` consecutive elements in C order.
[[nodiscard]] Shape largestBox(const Shape& corner, const Shape& shape, std::int64_t count);

/// The C-order position of an index; empty unless it lies within the shape.
[[nodiscard]] std::optional<std::int64_t> ravel(const Shape& index, const Shape& shape);

/// "[1000, 4]".
[[nodiscard]] std::string formatShape(const Shape& shape);
/// The same, followed by dimensions whose sizes vary, as in a jagged leaf: "[4, *, *]".
[[nodiscard]] std::string formatShape(const Shape& shape, std::size_t varyingRank);
/// Takes "1000,4", with or without brackets. Throws Error.
[[nodiscard]] Shape parseShape(std::string_view text);

/// No size is negative, and the elements can be counted.
[[nodiscard]] bool isValidShape(const Shape& shape);

template <>
struct Encoding<Shape> {
  static void write(ArchiveWriter& writer, const Shape& shape);
  static void read(ArchiveReader& reader, Shape& shape);
};

}  // namespace tdscope
