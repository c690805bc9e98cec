#pragma once
#include <QColor>
#include <QIcon>
#include <QString>

#include <cstdint>
#include <optional>

namespace tdscope::ui {

/// "system", "light" or "dark". Any other name means the first.
void applyTheme(const QString& name);

/// What a colour means. Each has a shade for light palettes and one for dark.
enum class Tone : std::uint8_t { Good, Caution, Bad, Info, Neutral };
[[nodiscard]] QColor toneColour(Tone tone);
[[nodiscard]] QColor seriesColour(std::int64_t series);
[[nodiscard]] QColor withAlpha(QColor colour, float alpha);

/// An icon from resources/icons, drawn in a tone or in the current text colour.
[[nodiscard]] QIcon themedIcon(const QString& name, std::optional<Tone> tone = std::nullopt);

}  // namespace tdscope::ui
