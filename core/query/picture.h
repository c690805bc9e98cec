#pragma once
#include <optional>
#include <vector>

#include "core/analysis/sample_values.h"
#include "core/query/pixel_layout.h"

namespace tdscope {

/// Pictures side by side as tiles, with a clear pixel between neighbours.
struct Picture {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::vector<std::uint32_t> argb;
  PixelLayout layout = PixelLayout::Grey;
  ValueRange range;  ///< The values drawn as black and white.

  std::int64_t tileWidth = 0;  ///< Including the gap to the next.
  std::int64_t tileHeight = 0;
  std::int64_t tilesAcross = 1;
  std::int64_t tilesShown = 1;
  std::int64_t tileCount = 1;
  std::int64_t pixelStep = 1;  ///< Above 1 where only every so many pixels are shown, each way.

  /// Where a pixel is in the values.
  struct Place {
    std::int64_t tile = 0;
    std::int64_t y = 0;
    std::int64_t x = 0;
  };
  /// Empty in a gap.
  [[nodiscard]] std::optional<Place> placeOf(std::int64_t x, std::int64_t y) const;
};

inline constexpr std::uint32_t kNotFiniteColour = 0xFFFF00FF;

struct PictureStyle {
  PixelLayout layout = PixelLayout::Grey;
  std::optional<ValueRange> range;  ///< By default, fitted to the pictures drawn.
  std::int64_t mostTiles = 16;
  std::int64_t mostSide = 1024;
  double aspect = 1.5;  ///< The width over the height that tiles should come near.
};

/// The same pictures as tiles, height, width and channels. It is a view where the strides allow one.
[[nodiscard]] Tensor asTiles(const Tensor& values, PixelLayout layout);

/// Blocks, and throws Error.
[[nodiscard]] Picture drawPictures(const Tensor& values, const PictureStyle& style);

/// What black and white should be, given the usual range of the values: bytes and fractions keep their whole scale.
[[nodiscard]] std::optional<ValueRange> naturalPixelRange(DType dtype, std::optional<ValueRange> usual);

}  // namespace tdscope
