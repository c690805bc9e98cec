#pragma once
#include <QObject>
#include <QVariantMap>

#include <optional>
#include <vector>

#include "core/vocabulary/selection.h"
#include "ui/state/settings.h"

namespace tdscope::ui {

/// A view kept beside the main one. It shows its key in whichever dataset is selected.
struct Pin {
  Key key;
  std::string index;
  ComplexPart part = ComplexPart::Magnitude;
  QString view;  ///< Empty for the one that suits the key best.
  QVariantMap options;
  std::optional<int> heldDataset;  ///< While the dataset of this id is open, the pin stays on it. Not saved.
};

/// Which view each key has, with its options, and the pinned views. All is by key alone and is saved, so it applies to
/// any dataset with those keys, in this run and the next.
class Arrangement final : public QObject {
  Q_OBJECT
 public:
  static constexpr std::size_t kMostPins = 8;

  explicit Arrangement(Settings& settings);

  /// Empty if the user has chosen none.
  [[nodiscard]] QString viewOf(const Key& key) const;
  void chooseView(const Key& key, const QString& view);
  [[nodiscard]] QVariantMap optionsOf(const Key& key, const QString& view) const;
  void setOptions(const Key& key, const QString& view, const QVariantMap& options);

  [[nodiscard]] const std::vector<Pin>& pins() const { return m_pins; }
  /// Past kMostPins, the oldest pin makes way.
  void addPin(Pin pin);
  void setPins(const std::vector<Pin>& pins);
  void removePin(std::size_t place);
  /// For the pin's own pane, so it gives no signal.
  void updatePin(std::size_t place, Pin pin);
  void clear();

  /// As plain values, and back.
  [[nodiscard]] QVariantList savedPins() const;
  [[nodiscard]] static std::vector<Pin> pinsFrom(const QVariantList& saved);

 signals:
  void viewChosen();
  void pinAdded();
  void pinRemoved(std::size_t place);

 private:
  [[nodiscard]] QVariantMap recordOf(const Key& key) const;
  void remember(const Key& key, const QString& field, const QVariant& value);
  void save();

  Settings& m_settings;
  QList<QVariantMap> m_records;  // the most recently changed first
  std::vector<Pin> m_pins;
};

}  // namespace tdscope::ui
