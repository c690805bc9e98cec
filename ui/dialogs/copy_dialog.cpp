#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QRegularExpression>

#include "ui/common/controls.h"
#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/path_edit.h"
#include "ui/dialogs/scope_editor.h"

namespace tdscope::ui {
namespace {

class CopyDialog final : public ActionDialog {
 public:
  CopyDialog(const Focus& focus, QWidget* parent)
      : ActionDialog(focus, tr("Save"), false, parent),
        m_destination(new PathEdit(focus.dataset, "-copy", this)),
        m_format(new QComboBox(this)),
        m_plain(new QCheckBox(tr("Write tensorclasses as plain dicts, which Python loads without their class"), this)) {
    setObjectName("copyDialog");
    setWindowTitle(tr("Save a copy"));
    m_format->setObjectName("copyFormat");
    m_format->addItem(tr("Memmap folder"), "");
    m_format->addItem(tr(".tdz archive"), ".tdz");
    m_format->addItem(tr("safetensors"), ".safetensors");
    m_format->addItem(tr("Zarr store"), ".zarr");
    m_plain->setObjectName("plainClasses");
    auto* row = new QHBoxLayout;
    row->addWidget(m_format);
    row->addWidget(m_plain, 1);
    if (dataset()->isRemote()) options().addRow(tr("&Where"), m_destination->makePlaceChoice());
    options().addRow(tr("&Save as"), m_destination);
    options().addRow(tr("Format"), row);
    // The name's extension decides the format, so the two mirror each other.
    const QRegularExpression extension(R"((\.tdz|\.safetensors|\.zarr)?$)", QRegularExpression::CaseInsensitiveOption);
    connect(m_format, &QComboBox::activated, this, [this, extension] {
      m_destination->setText(m_destination->text().remove(extension) + m_format->currentData().toString());
    });
    connect(m_destination, &QLineEdit::textChanged, this, [this, extension](const QString& text) {
      m_format->setCurrentIndex(std::max(0, m_format->findData(extension.match(text).captured().toLower())));
    });
    connect(m_plain, &QCheckBox::toggled, this, &CopyDialog::optionsChanged);
    connect(m_destination, &QLineEdit::textChanged, this, &CopyDialog::optionsChanged);
    chainTabsByLayout(*this);
    m_destination->setFocus();
  }

 private:
  [[nodiscard]] AnyAction action() const override {
    return CopyRequest{scopeEditor().scope(), m_destination->path(), m_plain->isChecked()};
  }

  [[nodiscard]] bool downloads() const override { return m_destination->downloads(); }

  PathEdit* m_destination;
  QComboBox* m_format;
  QCheckBox* m_plain;
};

}  // namespace

ActionDialog* makeCopyDialog(const Focus& focus, QWidget* parent) { return new CopyDialog(focus, parent); }

}  // namespace tdscope::ui
