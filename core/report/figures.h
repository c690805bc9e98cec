#pragma once

#include <span>
#include <string>

#include "core/analysis/histogram.h"
#include "core/views/pictures/picture.h"

namespace tdscope {

// Small plots as HTML elements. The page's style gives them their size and colours.

[[nodiscard]] std::string histogramSvg(const Histogram& histogram);
/// A span from each cell's lowest value to its highest, and a rule of the class "error" where one is not finite.
[[nodiscard]] std::string envelopeSvg(std::span<const Extremes> cells);
/// With the picture inside it, as PNG.
[[nodiscard]] std::string pictureImg(const Picture& picture);

}  // namespace tdscope
