#pragma once
#include <string>
#include <string_view>

#include "core/vocabulary/results/picture.h"

namespace tdscope {

/// Exact pixels become planes of differences, which the channel then compresses. Lossy ones become a JPEG, at a
/// quality that keeps it small, and an exact plane of opacity. Throws Error.
[[nodiscard]] std::string encodePixels(const Pixels& pixels);

/// Fills in `argb` of pixels whose other members are set. False if the bytes are not of such a picture.
[[nodiscard]] bool decodePixels(std::string_view bytes, Pixels& pixels);

}  // namespace tdscope
