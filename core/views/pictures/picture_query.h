#pragma once
#include "core/views/pictures/picture.h"
#include "core/views/plots/range_query.h"
#include "core/vocabulary/requests/pictures.h"

namespace tdscope {

// These block, and throw Error and Cancelled.

[[nodiscard]] Picture queryPicture(const Dataset& dataset, const PictureRequest& request, const Job& job = {});
[[nodiscard]] Picture queryDetail(const Dataset& dataset, const DetailRequest& request, const Job& job = {});
[[nodiscard]] std::vector<std::string> queryPixel(const Dataset& dataset, const PixelRequest& request,
                                                  const Job& job = {});

}  // namespace tdscope
