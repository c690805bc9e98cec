#include "ui/dialogs/reading_dialog.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QPushButton>
#include <QTimer>

#include "core/base/error.h"
#include "ui/common/notice.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {

ReadingDialog::ReadingDialog(Focus focus, const QString& title, QWidget* parent)
    : QDialog(parent), m_focus(std::move(focus)), m_form(new QFormLayout), m_failure(new Notice("readingError", this)) {
  setObjectName("readingDialog");
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle(title);
  setMinimumWidth(520);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel, this);
  buttons->button(QDialogButtonBox::Ok)->setObjectName("acceptReading");
  auto* layout = new QVBoxLayout(this);
  layout->addLayout(m_form);
  layout->addWidget(m_failure);
  layout->addWidget(buttons);
  // The fields are made after the buttons, which would otherwise have the keyboard.
  QTimer::singleShot(0, this, [this] {
    if (const QLayoutItem* first = m_form->itemAt(0, QFormLayout::FieldRole);
        first != nullptr && first->widget() != nullptr)
      first->widget()->setFocus();
  });
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(buttons, &QDialogButtonBox::accepted, this, &ReadingDialog::attempt);
}

void ReadingDialog::showFailure(const QString& message) { m_failure->showMessage(Tone::Bad, sentence(message)); }

void ReadingDialog::attempt() {
  OpenOptions options = m_focus.dataset->options;
  try {
    fillIn(options);
  } catch (const Error& error) {
    return showFailure(shown(error.what()));
  }
  m_job.start(
      tr("Reloading"),
      [before = m_focus.dataset, selected = m_focus.subject.selection.key, options](const Job& job) {
        const Opened after = before->ask(ReopenRequest{options, true}, job);
        return std::pair{std::make_shared<const OpenDataset>(before->service(), after, job),
                         after.key.empty() ? selected : after.key};
      },
      [this](const std::pair<OpenDatasetPtr, Key>& made) {
        emit opened(made.first, made.second);
        accept();
      },
      [this](const JobFailure& failure) { showFailure(failure.message); });
}

}  // namespace tdscope::ui
