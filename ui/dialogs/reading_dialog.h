#pragma once
#include <QDialog>

#include "ui/state/workspace.h"

class QFormLayout;

namespace tdscope::ui {

class Notice;

/// Asks for another way to read a dataset, and closes only once it opens that way. It deletes itself when closed.
class ReadingDialog : public QDialog {
  Q_OBJECT
 signals:
  /// `key` is the entry that this adds, or else the one that was selected.
  void opened(const tdscope::ui::OpenDatasetPtr& dataset, const tdscope::Key& key);

 protected:
  ReadingDialog(Focus focus, const QString& title, QWidget* parent);

  /// Throws Error for a field that makes no sense.
  virtual void fillIn(OpenOptions& options) const = 0;
  virtual void showFailure(const QString& message);
  [[nodiscard]] QFormLayout& form() const { return *m_form; }

 private:
  void attempt();

  Focus m_focus;
  QFormLayout* m_form;
  Notice* m_failure;
  LatestJob m_job{Lane::Action};
};

/// Adds and removes entries that are computed from the others.
[[nodiscard]] ReadingDialog* makeDeriveDialog(const Focus& focus, QWidget* parent);
/// Overrides the length, the cursor, the time axis and the keys of a step.
[[nodiscard]] ReadingDialog* makeRowsDialog(const Focus& focus, QWidget* parent);
/// Names the axes and the channels of the focus, which is a tensor with at least one dimension.
[[nodiscard]] ReadingDialog* makeNamesDialog(const Focus& focus, QWidget* parent);

}  // namespace tdscope::ui
