#include "ui/state/arrangement.h"

#include "core/base/error.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {
namespace {

// Saved as JSON: {"version": 1, "keys": [{"key", "view", "VIEW options"}], "pins": [{"key", "index", ...}]}
constexpr const char* kArrangementSetting = "arrangement";
constexpr int kArrangementVersion = 1;
constexpr qsizetype kMostRecords = 300;

QString optionsField(const QString& view) { return view + " options"; }

}  // namespace

Arrangement::Arrangement(Settings& settings) : m_settings(settings) {
  const QVariantMap saved = settings.document(kArrangementSetting);
  for (const QVariant& record : saved["keys"].toList()) m_records << record.toMap();
  m_pins = pinsFrom(saved["pins"].toList());
}

std::vector<Pin> Arrangement::pinsFrom(const QVariantList& saved) {
  std::vector<Pin> pins;
  for (const QVariant& entry : saved.mid(0, kMostPins)) {
    const QVariantMap pin = entry.toMap();
    const int part = std::clamp(pin["part"].toInt(), 0, static_cast<int>(ComplexPart::Phase));
    try {
      pins.push_back({parseKey(pin["key"].toString().toStdString()), pin["index"].toString().toStdString(),
                      static_cast<ComplexPart>(part), pin["view"].toString(), pin["options"].toMap()});
    } catch (const Error&) {
      continue;  // a key spoilt by hand costs only its own pin
    }
  }
  return pins;
}

QVariantMap Arrangement::recordOf(const Key& key) const {
  const QString text = keyText(key);
  const auto found = std::ranges::find_if(m_records, [&](const QVariantMap& record) { return record["key"] == text; });
  return found != m_records.end() ? *found : QVariantMap{{"key", text}};
}

void Arrangement::remember(const Key& key, const QString& field, const QVariant& value) {
  QVariantMap record = recordOf(key);
  m_records.removeOne(record);
  record[field] = value;
  m_records.prepend(record);
  m_records.resize(std::min(m_records.size(), kMostRecords));
  save();
}

QString Arrangement::viewOf(const Key& key) const { return recordOf(key)["view"].toString(); }

void Arrangement::chooseView(const Key& key, const QString& view) {
  remember(key, "view", view);
  emit viewChosen();
}

QVariantMap Arrangement::optionsOf(const Key& key, const QString& view) const {
  return recordOf(key)[optionsField(view)].toMap();
}

void Arrangement::setOptions(const Key& key, const QString& view, const QVariantMap& options) {
  remember(key, optionsField(view), options);
}

void Arrangement::addPin(Pin pin) {
  if (m_pins.size() == kMostPins) removePin(0);
  m_pins.push_back(std::move(pin));
  save();
  emit pinAdded();
}

void Arrangement::removePin(std::size_t place) {
  m_pins.erase(m_pins.begin() + static_cast<std::ptrdiff_t>(place));
  save();
  emit pinRemoved(place);
}

void Arrangement::updatePin(std::size_t place, Pin pin) {
  m_pins.at(place) = std::move(pin);
  save();
}

void Arrangement::setPins(const std::vector<Pin>& pins) {
  while (!m_pins.empty()) removePin(0);
  for (const Pin& pin : pins) addPin(pin);
}

void Arrangement::clear() {
  setPins({});
  m_records.clear();
  save();
  emit viewChosen();
}

QVariantList Arrangement::savedPins() const {
  QVariantList pins;
  for (const Pin& pin : m_pins) {
    pins << QVariantMap{{"key", keyText(pin.key)},
                        {"index", QString::fromStdString(pin.index)},
                        {"part", static_cast<int>(pin.part)},
                        {"view", pin.view},
                        {"options", pin.options}};
  }
  return pins;
}

void Arrangement::save() {
  m_settings.setDocument(kArrangementSetting, {{"version", kArrangementVersion},
                                               {"keys", QVariantList(m_records.begin(), m_records.end())},
                                               {"pins", savedPins()}});
}

}  // namespace tdscope::ui
