#include "ui/docks/saved_layouts.h"

namespace tdscope::ui {
namespace {

// Saved as JSON: {"version": 1, "layouts": {NAME: {"places": BASE64, "pins": [...]}}}
constexpr const char* kLayoutsSetting = "layouts";
constexpr int kLayoutsVersion = 1;

QVariantMap layoutsByName(const Settings& settings) { return settings.document(kLayoutsSetting)["layouts"].toMap(); }

void storeLayouts(Settings& settings, const QVariantMap& byName) {
  settings.setDocument(kLayoutsSetting, {{"version", kLayoutsVersion}, {"layouts", byName}});
}

}  // namespace

QList<SavedLayout> savedLayouts(const Settings& settings) {
  const QVariantMap byName = layoutsByName(settings);
  QList<SavedLayout> layouts;
  for (auto each = byName.begin(); each != byName.end(); ++each) {
    const QVariantMap fields = each->toMap();
    layouts.append({each.key(), QByteArray::fromBase64(fields["places"].toByteArray()), fields["pins"].toList()});
  }
  return layouts;
}

void saveLayout(Settings& settings, const SavedLayout& layout) {
  QVariantMap byName = layoutsByName(settings);
  byName[layout.name] = QVariantMap{{"places", QString::fromLatin1(layout.places.toBase64())}, {"pins", layout.pins}};
  storeLayouts(settings, byName);
}

void deleteLayout(Settings& settings, const QString& name) {
  QVariantMap byName = layoutsByName(settings);
  byName.remove(name);
  storeLayouts(settings, byName);
}

}  // namespace tdscope::ui
