#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>

#include "core/base/typed_numbers.h"
#include "core/remote/download.h"
#include "ui/common/controls.h"
#include "ui/common/qt_text.h"
#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/path_edit.h"
#include "ui/dialogs/scope_editor.h"

namespace tdscope::ui {
namespace {

/// The usual suffix of the format that a name has, and the length of its own.
std::pair<QString, qsizetype> formatIn(const QString& name) {
  for (const OutputFormat& format : outputFormats()) {
    for (const std::string_view suffix : format.suffixes) {
      if (!suffix.empty() && name.endsWith(shown(suffix), Qt::CaseInsensitive))
        return {shown(format.suffixes[0]), std::ssize(suffix)};
    }
  }
  return {};
}

class CopyDialog final : public ActionDialog {
 public:
  CopyDialog(const Focus& focus, QWidget* parent)
      : ActionDialog(focus, tr("Save"), false, parent),
        m_destination(new PathEdit(focus.dataset, "-copy", this)),
        m_format(new QComboBox(this)),
        m_capacity(new QLineEdit(this)),
        m_plain(new QCheckBox(tr("Write tensorclasses as plain dicts, which Python loads without their class"), this)) {
    setObjectName("copyDialog");
    setWindowTitle(tr("Save a copy"));
    m_format->setObjectName("copyFormat");
    for (const OutputFormat& format : outputFormats()) {
      if (!format.holdsOneLeaf) m_format->addItem(shown(format.name), shown(format.suffixes[0]));
    }
    m_capacity->setObjectName("capacity");
    m_capacity->setPlaceholderText(tr("as it is; or the steps that a TorchRL checkpoint is to have room for"));
    m_plain->setObjectName("plainClasses");
    auto* row = new QHBoxLayout;
    row->addWidget(m_format);
    row->addWidget(m_plain, 1);
    if (dataset()->isRemote()) options().addRow(tr("&Where"), m_destination->makePlaceChoice());
    options().addRow(tr("&Save as"), m_destination);
    options().addRow(tr("Format"), row);
    options().addRow(tr("Ca&pacity"), m_capacity);
    options().setRowVisible(m_capacity, !dataset()->stepLayout.empty() || dataset()->rows.filledRows);
    // The name's suffix decides the format, so the two mirror each other.
    connect(m_format, &QComboBox::activated, this, [this] {
      const QString text = m_destination->text();
      m_destination->setText(text.chopped(formatIn(text).second) + m_format->currentData().toString());
    });
    connect(m_destination, &QLineEdit::textChanged, this, [this](const QString& text) {
      m_format->setCurrentIndex(std::max(0, m_format->findData(formatIn(text).first)));
    });
    connect(m_capacity, &QLineEdit::textChanged, this, &CopyDialog::optionsChanged);
    connect(m_plain, &QCheckBox::toggled, this, &CopyDialog::optionsChanged);
    connect(m_destination, &QLineEdit::textChanged, this, &CopyDialog::optionsChanged);
    chainTabsByLayout(*this);
    m_destination->setFocus();
  }

 private:
  [[nodiscard]] AnyAction action() const override {
    CopyRequest request{scopeEditor().scope(), m_destination->path(), m_plain->isChecked()};
    if (const QString steps = m_capacity->text().trimmed(); !steps.isEmpty())
      request.capacity = parseTypedInteger(steps.toStdString(), "the capacity");
    return request;
  }

  [[nodiscard]] bool downloads() const override { return m_destination->downloads(); }

  PathEdit* m_destination;
  QComboBox* m_format;
  QLineEdit* m_capacity;
  QCheckBox* m_plain;
};

}  // namespace

ActionDialog* makeCopyDialog(const Focus& focus, QWidget* parent) { return new CopyDialog(focus, parent); }

}  // namespace tdscope::ui
