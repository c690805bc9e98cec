#include <QFormLayout>

#include "core/actions/save_copy.h"
#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/path_edit.h"
#include "ui/dialogs/scope_editor.h"

namespace tdscope::ui {
namespace {

class CopyDialog final : public ActionDialog {
 public:
  CopyDialog(const Focus& focus, QWidget* parent)
      : ActionDialog(focus, tr("Save"), false, parent),
        m_destination(new PathEdit(focus.dataset->protectedPath(), "-copy", this)) {
    setObjectName("copyDialog");
    setWindowTitle(tr("Save a copy"));
    options().addRow(tr("&New folder"), m_destination);
    connect(m_destination, &QLineEdit::textChanged, this, &CopyDialog::optionsChanged);
    m_destination->setFocus();
  }

 private:
  [[nodiscard]] Steps steps() const override {
    const CopyRequest request{scopeEditor().scope(), m_destination->path()};
    return {[source = dataset(), request](const Job& job) { return planCopy(*source, request, job); },
            [source = dataset(), request](const Job& job) { return runCopy(*source, request, job); }};
  }

  PathEdit* m_destination;
};

}  // namespace

ActionDialog* makeCopyDialog(const Focus& focus, QWidget* parent) { return new CopyDialog(focus, parent); }

}  // namespace tdscope::ui
