#pragma once
#include <QDialog>

#include "ui/state/workspace.h"

class QComboBox;
class QLineEdit;
class QPushButton;

namespace tdscope::ui {

class Notice;

/// Gives a dtype and a shape to a file whose metadata is lost. It deletes itself when closed.
class RawDialog final : public QDialog {
  Q_OBJECT
 public:
  RawDialog(const Focus& focus, QWidget* parent);

 signals:
  void chosen(const tdscope::OpenOptions& options);

 private:
  [[nodiscard]] std::string form() const;
  void preview();

  OpenDatasetPtr m_dataset;
  Key m_key;
  QComboBox* m_dtype;
  QLineEdit* m_shape;
  Notice* m_result;
  QPushButton* m_accept;
  LatestJob m_previewing;
};

}  // namespace tdscope::ui
