#pragma once

#include <cstdint>

class QString;
class QToolButton;
class QWidget;

namespace tdscope::ui {

/// Makes Tab go through the widgets under `root` as they are laid out, whenever each was made.
void chainTabsByLayout(QWidget& root);

/// How many of `count` positions one step of a slider stands for, since a slider counts in int.
[[nodiscard]] std::int64_t positionsPerStep(std::int64_t count);

/// A flat button that shows only an icon. `title` is its tooltip and its accessible name.
[[nodiscard]] QToolButton* iconButton(const QString& objectName, const QString& icon, const QString& title,
                                      QWidget* parent);

}  // namespace tdscope::ui
