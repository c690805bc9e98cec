#include <QCheckBox>
#include <QFormLayout>

#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/path_edit.h"
#include "ui/dialogs/scope_editor.h"

namespace tdscope::ui {
namespace {

class LikeDialog final : public ActionDialog {
 public:
  LikeDialog(const Focus& focus, QWidget* parent)
      : ActionDialog(focus, tr("Create"), true, parent),
        m_destination(new PathEdit(focus.dataset, "-like", this)),
        m_batch(new QLineEdit(this)),
        m_reserve(new QCheckBox(tr("Reserve the disk space now"), this)),
        m_asBuffer(new QCheckBox(tr("As an empty TorchRL &buffer"), this)) {
    setObjectName("likeDialog");
    setWindowTitle(tr("Create like"));
    m_batch->setObjectName("batchSize");
    m_batch->setPlaceholderText(tr("as it is; or 1000000, or 1000,4"));
    m_reserve->setObjectName("reserve");
    m_reserve->setToolTip(tr("Otherwise the files are sparse, and take disk space as they are written"));
    m_asBuffer->setObjectName("asBuffer");
    m_asBuffer->setToolTip(
        tr("Records that no row is filled. TorchRL takes a plain folder for full, and samples its zeros"));
    auto* row = new QHBoxLayout;
    row->addWidget(m_batch, 1);
    row->addWidget(m_asBuffer);
    row->addWidget(m_reserve);
    options().addRow(tr("&New folder") + m_destination->onHost(), m_destination);
    options().addRow(tr("Batch size"), row);
    connect(m_destination, &QLineEdit::textChanged, this, &LikeDialog::optionsChanged);
    connect(m_batch, &QLineEdit::textChanged, this, &LikeDialog::optionsChanged);
    connect(m_reserve, &QCheckBox::toggled, this, &LikeDialog::optionsChanged);
    connect(m_asBuffer, &QCheckBox::toggled, this, &LikeDialog::optionsChanged);
    m_destination->setFocus();
  }

 private:
  [[nodiscard]] AnyAction action() const override {
    LikeRequest request{.scope = scopeEditor().scope(),
                        .destination = m_destination->path(),
                        .dtypes = scopeEditor().dtypeOverrides(),
                        .reserve = m_reserve->isChecked(),
                        .asBuffer = m_asBuffer->isChecked()};
    if (!m_batch->text().trimmed().isEmpty()) request.batchSize = parseShape(m_batch->text().toStdString());
    return request;
  }

  PathEdit* m_destination;
  QLineEdit* m_batch;
  QCheckBox* m_reserve;
  QCheckBox* m_asBuffer;
};

}  // namespace

ActionDialog* makeLikeDialog(const Focus& focus, QWidget* parent) { return new LikeDialog(focus, parent); }

}  // namespace tdscope::ui
