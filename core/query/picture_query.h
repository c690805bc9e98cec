#pragma once
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "core/query/subject.h"

namespace tdscope {

/// What a tensor's last dimensions are. Any before them count frames.
enum class PixelLayout : std::uint8_t { Grey, ChannelsLast, ChannelsFirst };

/// True if the shape can be drawn that way: it has the dimensions, and 1, 3 or 4 channels.
[[nodiscard]] bool fitsLayout(const Shape& shape, PixelLayout layout);
/// The likeliest layout of a shape with at least two dimensions.
[[nodiscard]] PixelLayout guessLayout(const Shape& shape);
/// True if the subject looks like pictures, and not merely like a matrix.
[[nodiscard]] bool looksLikePictures(const Subject& subject);
/// How many dimensions one picture takes.
[[nodiscard]] inline std::size_t pictureRank(PixelLayout layout) { return layout == PixelLayout::Grey ? 2 : 3; }

struct PictureRequest {
  Selection selection;
  PixelLayout layout = PixelLayout::Grey;
  std::int64_t frame = 0;                          ///< Along the first dimension, if that is not part of the picture.
  std::optional<std::pair<double, double>> range;  ///< The values drawn as black and white; by default, fitted.
};

/// One frame. Where a frame holds several pictures (agents, stacked frames), they are tiled.
struct Picture {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::vector<std::uint32_t> argb;
  std::pair<double, double> range;  ///< As used: the one asked for, widened to hold this frame.

  std::int64_t channels = 1;
  std::vector<float> values;   ///< For each pixel, its channels.
  std::int64_t tileWidth = 0;  ///< Including the gap to the next.
  std::int64_t tileHeight = 0;
  std::int64_t tilesShown = 1;
  std::int64_t tileCount = 1;
  std::int64_t pixelStep = 1;  ///< Above 1 where the picture is too large, and only every so many pixels are shown.

  /// False in the gaps between tiles.
  [[nodiscard]] bool isInTile(std::int64_t x, std::int64_t y) const {
    const std::int64_t tile = y / tileHeight * (width + 1) / tileWidth + x / tileWidth;
    return (x + 1) % tileWidth != 0 && (y + 1) % tileHeight != 0 && tile < tilesShown;
  }
};

/// Blocks, and throws Error.
[[nodiscard]] Picture queryPicture(const Dataset& dataset, const PictureRequest& request);

}  // namespace tdscope
