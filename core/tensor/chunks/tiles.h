#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/tensor/tensor.h"

namespace tdscope {

/// The view of `extent` positions from `corner`.
[[nodiscard]] Tensor boxOf(const Tensor& tensor, const Shape& corner, const Shape& extent);

/// A box of a tensor that is stored apart from the rest, as a shard is.
struct Tile {
  Shape corner;
  Shape shape;
  /// Called when its values are read, on any thread. May block, and throw Error.
  std::function<Tensor()> open;
};

/// The tiles as one tensor; where they overlap, the later one counts. What none covers has the bytes of `fill`, or else
/// is an Error, as is a tile that reaches outside. One tile that is the whole is opened now, and so can be mapped.
[[nodiscard]] Tensor joinedTiles(DType dtype, const Shape& shape, std::vector<Tile> tiles,
                                 std::optional<std::string> fill, std::string note);

/// A transposed view of a compressed stream, cut into chunks that follow each other in that stream. Reading it row by
/// row then takes one pass, and not one for each row. Any other tensor comes back as it is.
[[nodiscard]] Tensor chunkedIfTransposed(const Tensor& tensor);

}  // namespace tdscope
