#pragma once
#include <QDialog>

#include "ui/state/workspace.h"

class QLineEdit;
class QListWidget;

namespace tdscope::ui {

/// Type a few letters, and pick a key of any open dataset. It deletes itself on closing.
class KeyPicker final : public QDialog {
  Q_OBJECT
 public:
  KeyPicker(const Workspace& workspace, const QString& title, QWidget* parent);

 signals:
  void chosen(const tdscope::ui::NodeRef& node);

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void listMatches();
  void choose();

  const Workspace& m_workspace;
  QLineEdit* m_words;
  QListWidget* m_list;
  std::vector<NodeRef> m_matches;
};

}  // namespace tdscope::ui
