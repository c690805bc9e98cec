#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/vocabulary/results/picture.h"
#include "core/vocabulary/selection.h"
#include "core/vocabulary/tensors/index.h"
#include "core/vocabulary/validation.h"

namespace tdscope {

struct PictureRequest {
  using Answer = Picture;
  using Draft = Picture;  ///< A lossy one, and only across a link.
  Selection selection;
  std::optional<PixelLayout> layout;  ///< By default, detected.
  /// Along the first dimension, if that is not part of the picture. All pictures of one frame are tiled; of several
  /// frames, the first of each.
  Slice frames{0, 1};
  RangeChoice range;
  double aspect = 1.5;
  std::int64_t mostSide = kUsualPictureSide;

  [[nodiscard]] bool isValid() const {
    return aspect > 0.01 && aspect < 100 && allWithin(1, 4 * kUsualPictureSide, {mostSide});
  }
};

/// A rectangle of the first tile, for zooming into a picture too large to draw whole.
struct DetailRequest {
  using Answer = Picture;

  PictureRequest picture;
  Range ys;
  Range xs;
};

/// The exact text of one pixel's channels.
struct PixelRequest {
  using Answer = std::vector<std::string>;

  PictureRequest picture;
  Picture::Place place;
};

}  // namespace tdscope
