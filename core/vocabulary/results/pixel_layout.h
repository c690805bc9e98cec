#pragma once
#include "core/vocabulary/tensors/dtype.h"
#include "core/vocabulary/tensors/shape.h"

namespace tdscope {

/// What a tensor's last dimensions are. Any before them count pictures.
enum class PixelLayout : std::uint8_t {
  Grey,           ///< Height, width.
  ChannelsLast,   ///< Height, width, and 1, 3 or 4 channels.
  ChannelsFirst,  ///< The same, channels first.
  FramesLast,     ///< Height, width, and a stack of grey frames.
  ColourFrames,   ///< A stack of RGB frames joined along the channels, height, width.
};

/// How many dimensions one picture, or one stack of them, takes.
[[nodiscard]] inline std::size_t pictureRank(PixelLayout layout) { return layout == PixelLayout::Grey ? 2 : 3; }
[[nodiscard]] bool fitsLayout(const Shape& shape, PixelLayout layout);
/// The likeliest layout of a shape with at least two dimensions, of which the last `featureRank` are not batch ones.
[[nodiscard]] PixelLayout guessLayout(const Shape& shape, std::size_t featureRank);
/// True if the last `featureRank` dimensions look like pictures, and not merely like a matrix.
[[nodiscard]] bool looksLikePictures(const Shape& shape, DType dtype, std::size_t featureRank);

}  // namespace tdscope
