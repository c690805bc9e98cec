#include "core/views/pictures/picture.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/error.h"
#include "core/tensor/convert.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

constexpr std::uint32_t kOpaque = 0xFF;

/// Values in their stored order, as [pictures, A, B, C], and what A, B and C are.
struct Frames {
  Tensor values;
  PixelLayout layout;

  Frames(const Tensor& tensor, PixelLayout pixelLayout) : values(tensor), layout(pixelLayout) {
    if (!fitsLayout(tensor.shape(), layout) || tensor.elementCount() == 0)
      throw Error(ErrorKind::Argument, "shape " + formatShape(tensor.shape()) + " cannot be drawn in this layout");
    Shape one = withLeading(tensor.shape(), tensor.rank() - pictureRank(layout), {});
    if (layout == PixelLayout::Grey) one.push_back(1);
    if (layout == PixelLayout::ColourFrames) one[0] = 3;
    values = reshaped(tensor, withLeading(one, 0, {tensor.elementCount() / elementCount(one)}));
  }

  [[nodiscard]] bool isPlanar() const {
    return layout == PixelLayout::ChannelsFirst || layout == PixelLayout::ColourFrames;
  }
  [[nodiscard]] std::int64_t height() const { return values.size(isPlanar() ? 2 : 1); }
  [[nodiscard]] std::int64_t width() const { return values.size(isPlanar() ? 3 : 2); }
  [[nodiscard]] std::int64_t depth() const { return values.size(isPlanar() ? 1 : 3); }
  [[nodiscard]] std::int64_t tilesEach() const { return layout == PixelLayout::FramesLast ? depth() : 1; }
};

/// Brightness from 0 to 255 for each value, and which values are not finite.
struct Levels {
  std::vector<std::uint8_t> levels;
  std::vector<bool> notFinite;  // empty if all are finite

  static std::uint8_t levelOf(double value, ValueRange range) {
    constexpr double kWhite = 255;
    const double share = range.high > range.low ? (value / 2 - range.low / 2) / (range.high / 2 - range.low / 2)
                                                : (value > range.low ? 1 : 0);
    // Twice the level, truncated, then halved upwards: rounding with no call.
    return static_cast<std::uint8_t>((static_cast<int>(std::min(1.0, std::max(0.0, share)) * 2 * kWhite) + 1) / 2);
  }

  Levels(DType dtype, const std::vector<std::byte>& bytes, ValueRange range)
      : levels(bytes.size() / static_cast<std::size_t>(itemBytes(dtype))) {
    if (dtype == DType::UInt8) {
      std::array<std::uint8_t, 256> table{};
      for (std::size_t code = 0; code < table.size(); ++code) table[code] = levelOf(static_cast<double>(code), range);
      std::ranges::transform(bytes, levels.begin(),
                             [&](std::byte code) { return table[static_cast<std::size_t>(code)]; });
      return;
    }
    std::array<double, 1024> reals;  // NOLINT(*-member-init): filled by toReals
    for (std::size_t at = 0; at < levels.size(); at += reals.size()) {
      const std::size_t count = std::min(reals.size(), levels.size() - at);
      toReals(dtype, &bytes[at * static_cast<std::size_t>(itemBytes(dtype))], reals.data(),
              static_cast<std::int64_t>(count));
      for (std::size_t i = 0; i < count; ++i) {
        levels[at + i] = levelOf(reals[i], range);
        if (std::isfinite(reals[i])) continue;
        notFinite.resize(levels.size());
        notFinite[at + i] = true;
      }
    }
  }

  void paintLine(std::size_t first, std::size_t pixelStride, std::size_t channelStride, std::int64_t channels,
                 std::span<std::uint32_t> line) const {
    const std::size_t green = channels == 1 ? 0 : channelStride;
    const std::uint8_t* pixel = levels.data() + first;
    for (std::size_t x = 0; x < line.size(); ++x) {
      const std::uint8_t* red = pixel + x * pixelStride;
      line[x] = (channels == 4 ? red[3 * green] : kOpaque) << 24U | std::uint32_t{red[0]} << 16U |
                std::uint32_t{red[green]} << 8U | red[2 * green];
    }
    for (std::size_t x = 0; !notFinite.empty() && x < line.size(); ++x) {
      for (std::size_t channel = 0; channel < static_cast<std::size_t>(channels); ++channel) {
        if (notFinite[first + x * pixelStride + channel * channelStride]) line[x] = kNotFiniteColour;
      }
    }
  }
};

}  // namespace

PixelLayout detectLayout(const Tensor& values, std::size_t featureRank) {
  const PixelLayout guess = guessLayout(values.shape(), featureRank);
  if (guess != PixelLayout::ChannelsLast || values.shape().back() != 4) return guess;
  // An alpha channel is mostly opaque or clear, and somewhere opaque.
  constexpr std::int64_t kRuns = 16;
  const std::vector<double> fourth = sampleValues(values[{Ellipsis{}, 3}], kRuns);
  const std::int64_t opaque = std::ranges::count(fourth, isIntegral(values.dtype()) ? 255.0 : 1.0);
  const bool isAlpha = opaque > 0 && 10 * (opaque + std::ranges::count(fourth, 0.0)) >= 9 * std::ssize(fourth);
  return isAlpha ? guess : PixelLayout::FramesLast;
}

Tensor asTiles(const Tensor& values, PixelLayout layout) {
  const Frames frames(values, layout);
  if (frames.isPlanar()) return permuted(frames.values, {0, 2, 3, 1});
  if (layout != PixelLayout::FramesLast) return frames.values;
  return reshaped(permuted(frames.values, {0, 3, 1, 2}),
                  {frames.values.size(0) * frames.depth(), frames.height(), frames.width(), 1});
}

std::optional<ValueRange> naturalPixelRange(DType dtype, std::optional<ValueRange> usual) {
  constexpr double kByteWhite = 255;
  if (dtype == DType::UInt8) return ValueRange{0, kByteWhite};
  if (dtype == DType::Bool) return ValueRange{0, 1};
  if (!usual || usual->low == usual->high) return std::nullopt;
  return usual->low >= 0 && usual->high <= 1 && usual->high > 0.5 ? ValueRange{0, 1} : usual;
}

Picture drawPictures(const Tensor& values, const PictureStyle& style) {
  Frames frames(values, style.layout);
  Picture picture{.layout = style.layout, .tileCount = frames.values.size(0) * frames.tilesEach()};
  picture.tilesShown = std::min(picture.tileCount, style.mostTiles);
  const double tileAspect = static_cast<double>(frames.width()) / static_cast<double>(frames.height());
  const double idealAcross = std::sqrt(static_cast<double>(picture.tilesShown) * style.aspect / tileAspect);
  const std::int64_t down =
      ceilDiv(picture.tilesShown, std::clamp<std::int64_t>(std::llround(idealAcross), 1, picture.tilesShown));
  picture.tilesAcross = ceilDiv(picture.tilesShown, down);
  picture.pixelStep = ceilDiv(std::max(frames.width() * picture.tilesAcross, frames.height() * down), style.mostSide);

  const Slice spaced{.step = picture.pixelStep};
  const bool planar = frames.isPlanar();
  frames.values = frames.values[{Slice{0, ceilDiv(picture.tilesShown, frames.tilesEach())}, planar ? Slice{} : spaced,
                                 spaced, planar ? spaced : Slice{}}];
  const std::vector<std::byte> bytes = readAll(frames.values);
  const DType dtype = values.dtype();
  const auto fitted = [&] {
    const auto own = usualRange(sampleValues(Tensor::copyOf(bytes, dtype, frames.values.shape()), kUsualSampleRuns));
    return naturalPixelRange(dtype, own).value_or(own.value_or(ValueRange()).joined({0, 1}));
  };
  picture.range = style.range ? *style.range : fitted();
  const Levels levels(dtype, bytes, picture.range);

  const std::int64_t width = frames.width();
  const std::int64_t height = frames.height();
  picture.tileWidth = width + 1;
  picture.tileHeight = height + 1;
  picture.pixels.width = picture.tilesAcross * picture.tileWidth - 1;
  picture.pixels.height = down * picture.tileHeight - 1;
  picture.pixels.argb.resize(static_cast<std::size_t>(picture.pixels.width * picture.pixels.height));
  const std::int64_t pixelStride = planar ? 1 : frames.depth();
  for (std::int64_t tile = 0; tile < picture.tilesShown; ++tile) {
    const std::int64_t first = tile / frames.tilesEach() * width * height * frames.depth() + tile % frames.tilesEach();
    std::uint32_t* corner = picture.pixels.argb.data() +
                            tile / picture.tilesAcross * picture.tileHeight * picture.pixels.width +
                            tile % picture.tilesAcross * picture.tileWidth;
    for (std::int64_t y = 0; y < height; ++y) {
      levels.paintLine(static_cast<std::size_t>(first + y * width * pixelStride), static_cast<std::size_t>(pixelStride),
                       static_cast<std::size_t>(planar ? width * height : 1), frames.depth() / frames.tilesEach(),
                       {corner + y * picture.pixels.width, static_cast<std::size_t>(width)});
    }
  }
  return picture;
}

}  // namespace tdscope
