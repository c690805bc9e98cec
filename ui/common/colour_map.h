#pragma once
#include <QColor>

#include <span>

namespace tdscope::ui {

/// Evenly spaced stops, from low to high.
using ColourMap = std::span<const QRgb>;

[[nodiscard]] ColourMap viridis();
/// Blue through white to red.
[[nodiscard]] ColourMap diverging();
/// `share` is clamped to 0 to 1.
[[nodiscard]] QColor colourAt(ColourMap map, double share);

}  // namespace tdscope::ui
