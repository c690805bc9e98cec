#include "core/vocabulary/results/picture.h"

namespace tdscope {

std::optional<Picture::Place> Picture::placeOf(std::int64_t x, std::int64_t y) const {
  const std::int64_t tile = y / tileHeight * tilesAcross + x / tileWidth;
  if ((x + 1) % tileWidth == 0 || (y + 1) % tileHeight == 0 || tile >= tilesShown) return std::nullopt;
  return Place{tile, y % tileHeight * pixelStep, x % tileWidth * pixelStep};
}

}  // namespace tdscope
