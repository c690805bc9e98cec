#include <QCheckBox>
#include <QFormLayout>
#include <QLabel>

#include "ui/common/expression_edit.h"
#include "ui/common/qt_text.h"
#include "ui/dialogs/reading_dialog.h"

namespace tdscope::ui {
namespace {

class DeriveDialog final : public ReadingDialog {
 public:
  DeriveDialog(const Focus& focus, QWidget* parent)
      : ReadingDialog(focus, tr("Derive an entry"), parent),
        m_definition(new ExpressionEdit("definition", "speed = norm(observation[..., 3:6])", this)) {
    for (const std::string& definition : focus.dataset->options.derived) {
      QCheckBox* kept = m_kept.emplace_back(new QCheckBox(withLiteralAmpersands(shown(definition)), this));
      kept->setObjectName("keepDerived");
      kept->setChecked(true);
      form().addRow(tr("Keep"), kept);
    }
    m_definition->offerKeysOf(focus.dataset);
    form().addRow(tr("&New entry"), m_definition);
    form().addRow(mutedLabel({}, this, tr("It is computed when read, and no file changes. Save a copy to keep it.")));
    m_definition->setFocus();
  }

 private:
  void fillIn(OpenOptions& options) const override {
    std::vector<std::string> derived;
    for (std::size_t i = 0; i < m_kept.size(); ++i) {
      if (m_kept[i]->isChecked()) derived.push_back(options.derived[i]);
    }
    if (!m_definition->text().trimmed().isEmpty()) derived.push_back(m_definition->text().toStdString());
    options.derived = std::move(derived);
  }

  void showFailure(const QString& message) override {
    ReadingDialog::showFailure(message);
    m_definition->pointAt(message);
  }

  ExpressionEdit* m_definition;
  std::vector<QCheckBox*> m_kept;
};

}  // namespace

ReadingDialog* makeDeriveDialog(const Focus& focus, QWidget* parent) { return new DeriveDialog(focus, parent); }

}  // namespace tdscope::ui
