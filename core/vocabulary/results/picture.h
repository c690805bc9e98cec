#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "core/serial/encoding.h"
#include "core/vocabulary/results/pixel_layout.h"
#include "core/vocabulary/results/value_range.h"
#include "core/vocabulary/validation.h"

namespace tdscope {

struct Pixels {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::vector<std::uint32_t> argb;
  bool isLossy = false;  ///< They cross a link as a JPEG, and so are only roughly right.
};

/// Pictures side by side as tiles, with a clear pixel between neighbours.
struct Picture {
  Pixels pixels;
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
  [[nodiscard]] bool isValid() const {
    return allWithin(1, kLongestScreenSide, {tileWidth, tileHeight, tilesAcross, tilesShown}) &&
           allWithin(1, kMaxTensorBytes / kLongestScreenSide, {pixelStep});
  }
};

inline constexpr std::uint32_t kNotFiniteColour = 0xFFFF00FF;
/// A larger picture is drawn from every so many of its pixels.
inline constexpr std::int64_t kUsualPictureSide = 1024;

/// The service defines these, since it has the codecs: see pixel_codec.h.
template <>
struct Encoding<Pixels> {
  static void write(ArchiveWriter& writer, const Pixels& pixels);
  static void read(ArchiveReader& reader, Pixels& pixels);
};

}  // namespace tdscope
