#pragma once
#include <QWidget>

#include "ui/dialogs/key_choice_model.h"
#include "ui/state/workspace.h"

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace tdscope::ui {

/// Chooses what an action takes: the dataset or the selected node, a slice, and keys.
class ScopeEditor final : public QWidget {
  Q_OBJECT
 public:
  /// An action that takes only the structure starts from a buffer's whole capacity, and may change dtypes.
  ScopeEditor(const Focus& focus, bool takesStructure, QWidget* parent);

  /// False while the keys of a new choice are still being listed.
  [[nodiscard]] bool isSettled() const { return !m_listing.isRunning(); }
  /// Throws Error if no key is chosen.
  [[nodiscard]] Scope scope() const { return {selection(), m_keys->chosenKeys()}; }
  [[nodiscard]] std::vector<DTypeOverride> dtypeOverrides() const { return m_keys->dtypeOverrides(); }

 signals:
  void changed();

 private:
  [[nodiscard]] Selection selection() const;
  void listKeys();

  OpenDatasetPtr m_dataset;
  std::vector<Key> m_sources;
  QComboBox* m_source;
  QLineEdit* m_index;
  QCheckBox* m_filledOnly;
  KeyChoiceModel* m_keys;
  LatestJob m_listing;
};

}  // namespace tdscope::ui
