#pragma once
#include <QLineEdit>

#include "ui/state/open_dataset.h"

class QCompleter;

namespace tdscope::ui {

/// A field for an expression, in which keys complete as they are typed.
class ExpressionEdit final : public QLineEdit {
 public:
  ExpressionEdit(const QString& objectName, const QString& example, QWidget* parent);

  void offerKeysOf(const OpenDatasetPtr& dataset);
  /// Selects the place that an error from evaluate() names.
  void pointAt(const QString& error);

 private:
  bool event(QEvent* event) override;
  [[nodiscard]] QString typedWord() const;
  void suggest();
  void complete(const QString& key);

  QCompleter* m_completer;
  std::weak_ptr<const OpenDataset> m_unlisted;  // its keys are listed at the first keystroke
};

/// For the mask of statistics.
[[nodiscard]] ExpressionEdit* makeMaskEdit(QWidget* parent);

}  // namespace tdscope::ui
