#include "core/vocabulary/results/pixel_layout.h"

#include <algorithm>

namespace tdscope {
namespace {

constexpr std::int64_t kMostStackedFrames = 16;
constexpr std::int64_t kSmallestSide = 16;

bool isChannelCount(std::int64_t size) { return size == 1 || size == 3 || size == 4; }
std::int64_t fromEnd(const Shape& shape, std::size_t place) { return shape[shape.size() - place]; }

}  // namespace

bool fitsLayout(const Shape& shape, PixelLayout layout) {
  if (shape.size() < pictureRank(layout)) return false;
  switch (layout) {
    case PixelLayout::Grey: return true;
    case PixelLayout::ChannelsLast: return isChannelCount(fromEnd(shape, 1));
    case PixelLayout::ChannelsFirst: return isChannelCount(fromEnd(shape, 3));
    case PixelLayout::FramesLast: return fromEnd(shape, 1) > 1 && fromEnd(shape, 1) <= kMostStackedFrames;
    case PixelLayout::ColourFrames: break;
  }
  return fromEnd(shape, 3) > 3 && fromEnd(shape, 3) % 3 == 0 && fromEnd(shape, 3) / 3 <= kMostStackedFrames;
}

PixelLayout guessLayout(const Shape& shape, std::size_t featureRank) {
  if (featureRank < 3) return PixelLayout::Grey;
  const bool last = fitsLayout(shape, PixelLayout::ChannelsLast);
  // Four planes are far more often stacked frames than RGBA.
  const bool first = fitsLayout(shape, PixelLayout::ChannelsFirst) && fromEnd(shape, 3) != 4;
  if (first && (!last || (fromEnd(shape, 1) == fromEnd(shape, 2) && fromEnd(shape, 1) > 1)))
    return PixelLayout::ChannelsFirst;
  if (last) return PixelLayout::ChannelsLast;
  // A stack needs a dimension of rows before it, or the rows themselves would be taken for one.
  if (shape.size() < 4) return PixelLayout::Grey;
  const std::int64_t shortSide = std::min(fromEnd(shape, 2), fromEnd(shape, 3));
  if (fitsLayout(shape, PixelLayout::FramesLast) && shortSide >= kSmallestSide && fromEnd(shape, 1) < shortSide)
    return PixelLayout::FramesLast;
  return fitsLayout(shape, PixelLayout::ColourFrames) ? PixelLayout::ColourFrames : PixelLayout::Grey;
}

bool looksLikePictures(const Shape& shape, DType dtype, std::size_t featureRank) {
  if (featureRank < 2) return false;
  const PixelLayout layout = guessLayout(shape, featureRank);
  const std::size_t widthPlace = layout == PixelLayout::ChannelsLast || layout == PixelLayout::FramesLast ? 2 : 1;
  const std::int64_t shortSide = std::min(fromEnd(shape, widthPlace), fromEnd(shape, widthPlace + 1));
  if (dtype == DType::UInt8) return shortSide >= 4;
  return shortSide >= kSmallestSide && shape.size() > 2 && featureRank >= pictureRank(layout);
}

}  // namespace tdscope
