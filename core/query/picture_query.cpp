#include "core/query/picture_query.h"

#include <algorithm>
#include <cmath>

#include "core/analysis/extremes.h"
#include "core/base/error.h"
#include "core/tensor/convert.h"
#include "core/tensor/derived.h"
#include "core/tensor/region_reader.h"

namespace tdscope {
namespace {

constexpr std::int64_t kMostTiles = 16;
constexpr std::int64_t kMostSidePixels = 2048;
constexpr std::uint32_t kNanColour = 0xFFFF00FF;

bool isChannelCount(std::int64_t size) { return size == 1 || size == 3 || size == 4; }
std::int64_t fromEnd(const Shape& shape, std::size_t place) { return shape[shape.size() - place]; }

std::vector<float> readFloats(const Tensor& tensor) {
  const std::vector<std::byte> bytes = readAll(tensor);
  std::vector<float> floats(static_cast<std::size_t>(tensor.elementCount()));
  if (isComplex(tensor.dtype())) {
    std::vector<double> magnitudes(floats.size());
    toReals(tensor.dtype(), bytes.data(), magnitudes.data(), tensor.elementCount());
    std::ranges::transform(magnitudes, floats.begin(), [](double value) { return static_cast<float>(value); });
  } else {
    convertValues(tensor.dtype(), bytes.data(), DType::Float32, reinterpret_cast<std::byte*>(floats.data()),
                  tensor.elementCount());
  }
  return floats;
}

std::pair<double, double> fittedRange(DType dtype, const std::vector<float>& values, const PictureRequest& request) {
  constexpr double kByteWhite = 255;
  if (dtype == DType::UInt8) return {0, kByteWhite};
  Extremes seen;
  for (const float value : values) seen.add(value);
  if (request.range) return {std::min(request.range->first, seen.min), std::max(request.range->second, seen.max)};
  if (!seen.hasFinite() || (seen.min >= 0 && seen.max <= 1)) return {0, 1};
  return {seen.min, seen.max};
}

class Painter {
 public:
  explicit Painter(std::pair<double, double> range)
      : m_low(static_cast<float>(range.first)),
        m_scale(range.second > range.first ? static_cast<float>(kWhite / (range.second - range.first)) : 0) {}

  [[nodiscard]] std::uint32_t colourOf(const float* pixel, std::int64_t channels) const {
    if (std::any_of(pixel, pixel + channels, [](float value) { return !std::isfinite(value); })) return kNanColour;
    if (channels == 1) return 0xFF000000U | level(pixel[0]) * 0x010101U;
    return (channels == 4 ? level(pixel[3]) : 0xFFU) << 24U | level(pixel[0]) << 16U | level(pixel[1]) << 8U |
           level(pixel[2]);
  }

 private:
  static constexpr float kWhite = 255;
  [[nodiscard]] std::uint32_t level(float value) const {
    return static_cast<std::uint32_t>(std::min(kWhite, std::max(0.0F, (value - m_low) * m_scale + 0.5F)));
  }

  float m_low;
  float m_scale;
};

}  // namespace

bool fitsLayout(const Shape& shape, PixelLayout layout) {
  if (shape.size() < pictureRank(layout)) return false;
  return layout == PixelLayout::Grey || isChannelCount(fromEnd(shape, layout == PixelLayout::ChannelsLast ? 1 : 3));
}

PixelLayout guessLayout(const Shape& shape) {
  const bool last = fitsLayout(shape, PixelLayout::ChannelsLast);
  // Four planes are far more often stacked frames than RGBA.
  const bool first = fitsLayout(shape, PixelLayout::ChannelsFirst) && fromEnd(shape, 3) != 4;
  if (last && first)
    return fromEnd(shape, 1) == fromEnd(shape, 2) && fromEnd(shape, 1) > 1 ? PixelLayout::ChannelsFirst
                                                                           : PixelLayout::ChannelsLast;
  return last ? PixelLayout::ChannelsLast : (first ? PixelLayout::ChannelsFirst : PixelLayout::Grey);
}

bool looksLikePictures(const Subject& subject) {
  const Shape& shape = subject.shape;
  if (subject.featureRank < 2) return false;
  const PixelLayout layout = guessLayout(shape);
  const std::size_t widthPlace = layout == PixelLayout::ChannelsLast ? 2 : 1;
  const std::int64_t shortSide = std::min(fromEnd(shape, widthPlace), fromEnd(shape, widthPlace + 1));
  constexpr std::int64_t kSmallestSide = 16;
  if (subject.dtype == DType::UInt8) return shortSide >= 4;
  return shortSide >= kSmallestSide && shape.size() > 2 && subject.featureRank >= pictureRank(layout);
}

Picture queryPicture(const Dataset& dataset, const PictureRequest& request) {
  Tensor frame = resolveValues(dataset, request.selection);
  if (!fitsLayout(frame.shape(), request.layout) || frame.elementCount() == 0) {
    throw Error(ErrorKind::Argument, "shape " + formatShape(frame.shape()) + " cannot be drawn in this layout");
  }
  if (frame.rank() > pictureRank(request.layout)) frame = frame[{request.frame}];
  if (request.layout == PixelLayout::Grey) frame = frame[{Ellipsis{}, NewAxis{}}];
  const bool planar = request.layout == PixelLayout::ChannelsFirst;
  Shape shape = withLeading(frame.shape(), frame.rank() - 3, {});

  Picture picture;
  picture.tileCount = frame.elementCount() / elementCount(shape);
  picture.tilesShown = std::min(picture.tileCount, kMostTiles);
  const auto across = static_cast<std::int64_t>(std::ceil(std::sqrt(static_cast<double>(picture.tilesShown))));
  picture.pixelStep = ceilDiv(std::max(shape[1], shape[planar ? 2 : 0]) * across, kMostSidePixels);
  const Slice spaced{.step = picture.pixelStep};
  const Tensor tiles = reshaped(frame, withLeading(shape, 0, {picture.tileCount}))[{
      Slice{0, picture.tilesShown}, planar ? Slice{} : spaced, spaced, planar ? spaced : Slice{}}];
  const std::int64_t height = tiles.size(planar ? 2 : 1);
  const std::int64_t width = tiles.size(planar ? 3 : 2);
  const std::int64_t channels = picture.channels = tiles.size(planar ? 1 : 3);
  const std::vector<float> values = readFloats(tiles);

  picture.range = fittedRange(frame.dtype(), values, request);
  picture.tileWidth = width + 1;
  picture.tileHeight = height + 1;
  picture.width = across * picture.tileWidth - 1;
  picture.height = ceilDiv(picture.tilesShown, across) * picture.tileHeight - 1;
  picture.argb.resize(static_cast<std::size_t>(picture.width * picture.height));
  picture.values.resize(picture.argb.size() * static_cast<std::size_t>(channels));
  const Painter painter(picture.range);
  const std::int64_t pixelStride = planar ? 1 : channels;
  const std::int64_t channelStride = planar ? width * height : 1;
  for (std::int64_t tile = 0; tile < picture.tilesShown; ++tile) {
    for (std::int64_t y = 0; y < height; ++y) {
      const float* from = values.data() + tile * width * height * channels + y * width * pixelStride;
      std::int64_t at = (tile / across * picture.tileHeight + y) * picture.width + tile % across * picture.tileWidth;
      for (std::int64_t x = 0; x < width; ++x, ++at, from += pixelStride) {
        float* pixel = picture.values.data() + at * channels;
        for (std::int64_t channel = 0; channel < channels; ++channel) pixel[channel] = from[channel * channelStride];
        picture.argb[static_cast<std::size_t>(at)] = painter.colourOf(pixel, channels);
      }
    }
  }
  return picture;
}

}  // namespace tdscope
