#include "ui/common/colour_map.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tdscope::ui {

ColourMap viridis() {
  static constexpr std::array<QRgb, 9> kStops{0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C,
                                              0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725};
  return kStops;
}

ColourMap diverging() {
  static constexpr std::array<QRgb, 7> kStops{0x17407F, 0x4A8BC8, 0xB0D0E8, 0xF4F4F2, 0xF6BE9E, 0xD8633F, 0x86191C};
  return kStops;
}

QColor colourAt(ColourMap map, double share) {
  const double place = std::min(1.0, std::max(0.0, share)) * static_cast<double>(map.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), map.size() - 2);
  const auto mixed = [&](int (*channel)(QRgb)) {
    return qRound(std::lerp(channel(map[below]), channel(map[below + 1]), place - static_cast<double>(below)));
  };
  return {mixed(qRed), mixed(qGreen), mixed(qBlue)};
}

}  // namespace tdscope::ui
