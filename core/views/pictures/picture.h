#pragma once
#include <optional>
#include <vector>

#include "core/analysis/sample_values.h"
#include "core/vocabulary/results/picture.h"
#include "core/vocabulary/results/pixel_layout.h"

namespace tdscope {

struct PictureStyle {
  PixelLayout layout = PixelLayout::Grey;
  std::optional<ValueRange> range;  ///< By default, fitted to the pictures drawn.
  std::int64_t mostTiles = 16;
  std::int64_t mostSide = kUsualPictureSide;
  double aspect = 1.5;  ///< The width over the height that tiles should come near.
};

/// As guessLayout(), but it reads a few values to tell RGBA from four stacked frames. Blocks, and throws Error.
[[nodiscard]] PixelLayout detectLayout(const Tensor& values, std::size_t featureRank);

/// The same pictures as tiles, height, width and channels. It is a view where the strides allow one.
[[nodiscard]] Tensor asTiles(const Tensor& values, PixelLayout layout);

/// Blocks, and throws Error.
[[nodiscard]] Picture drawPictures(const Tensor& values, const PictureStyle& style);

/// What black and white should be, given the usual range of the values: bytes and fractions keep their whole scale.
[[nodiscard]] std::optional<ValueRange> naturalPixelRange(DType dtype, std::optional<ValueRange> usual);

}  // namespace tdscope
