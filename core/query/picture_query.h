#pragma once
#include "core/query/picture.h"
#include "core/query/range_query.h"

namespace tdscope {

struct PictureRequest {
  Selection selection;
  std::optional<PixelLayout> layout;  ///< By default, detected.
  /// Along the first dimension, if that is not part of the picture. All pictures of one frame are tiled; of several
  /// frames, the first of each.
  Slice frames{0, 1};
  RangeChoice range;
  double aspect = 1.5;
  std::int64_t mostSide = PictureStyle().mostSide;
};

// These block, and throw Error and Cancelled.

[[nodiscard]] Picture queryPicture(const Dataset& dataset, const PictureRequest& request, const Job& job = {});

/// A rectangle of the first tile, for zooming into a picture too large to draw whole.
[[nodiscard]] Picture queryDetail(const Dataset& dataset, const PictureRequest& request, Range ys, Range xs);

/// The exact text of one pixel's channels.
[[nodiscard]] std::vector<std::string> queryPixel(const Dataset& dataset, const PictureRequest& request,
                                                  Picture::Place place);

}  // namespace tdscope
