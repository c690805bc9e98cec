#include "ui/dialogs/raw_dialog.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

#include "core/vocabulary/requests/entries.h"
#include "ui/common/notice.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {

RawDialog::RawDialog(const Focus& focus, QWidget* parent)
    : QDialog(parent),
      m_dataset(focus.dataset),
      m_key(focus.subject.selection.key),
      m_dtype(new QComboBox(this)),
      m_shape(new QLineEdit("-1", this)),
      m_result(new Notice("rawResult", this)),
      m_accept(new QPushButton(tr("Read"), this)) {
  setObjectName("rawDialog");
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle(tr("Read %1 as").arg(focus.title()));
  setMinimumWidth(460);
  m_dtype->setObjectName("rawDType");
  for (const DTypeInfo& dtype : allDTypes()) m_dtype->addItem(shown(dtype.name));
  m_dtype->setCurrentText("float32");
  m_shape->setObjectName("rawShape");
  m_shape->setToolTip(tr("Sizes with commas between them. One may be -1, for whatever fits the file."));
  m_accept->setObjectName("acceptRaw");
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel, this);
  buttons->addButton(m_accept, QDialogButtonBox::AcceptRole);
  auto* layout = new QFormLayout(this);
  layout->addRow(tr("&Dtype"), m_dtype);
  layout->addRow(tr("&Shape"), m_shape);
  layout->addRow(m_result);
  layout->addRow(buttons);

  connect(m_dtype, &QComboBox::currentIndexChanged, this, &RawDialog::preview);
  connect(m_shape, &QLineEdit::textChanged, this, &RawDialog::preview);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(buttons, &QDialogButtonBox::accepted, this,
          [this, options = focus.dataset->options, key = formatKey(focus.subject.selection.key)]() mutable {
            options.rawLeaves.push_back(key + "=" + form());
            emit chosen(options);
            accept();
          });
  preview();
}

std::string RawDialog::form() const { return (m_dtype->currentText() + ":" + m_shape->text()).toStdString(); }

void RawDialog::preview() {
  m_accept->setEnabled(false);
  m_previewing.ask(
      {}, m_dataset, RawPreviewRequest{m_key, form()},
      [this](const RawPreview& values) {
        m_result->showMessage(Tone::Info, tr("%1, which is %2 of the file's %3.")
                                              .arg(shown(formatShape(values.shape)), bytesText(values.byteSize),
                                                   bytesText(values.fileByteSize)));
        m_accept->setEnabled(true);
      },
      [this](const JobFailure& failure) { m_result->showMessage(Tone::Bad, sentence(failure.message)); });
}

}  // namespace tdscope::ui
