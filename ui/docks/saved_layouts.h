#pragma once
#include "ui/state/settings.h"

namespace tdscope::ui {

struct SavedLayout {
  QString name;
  QByteArray places;  ///< As DockArea gives them.
  QVariantList pins;  ///< As Arrangement gives them.
};

/// In the order of their names.
[[nodiscard]] QList<SavedLayout> savedLayouts(const Settings& settings);
/// It takes the place of any of that name.
void saveLayout(Settings& settings, const SavedLayout& layout);
void deleteLayout(Settings& settings, const QString& name);

}  // namespace tdscope::ui
