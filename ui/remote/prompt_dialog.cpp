#include "ui/remote/prompt_dialog.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QVBoxLayout>

#include "ui/common/qt_text.h"

namespace tdscope::ui {
namespace {

QString consentVerb(Prompt::Kind kind) {
  switch (kind) {
    case Prompt::Kind::Secret: return QDialog::tr("Log in");
    case Prompt::Kind::HostKey: return QDialog::tr("Trust this key");
    case Prompt::Kind::Install: return QDialog::tr("Upload");
    default: return QDialog::tr("Allow");
  }
}

}  // namespace

QDialog* makePromptDialog(const Host& host, const Prompt& prompt, std::function<void(std::optional<std::string>)> reply,
                          QWidget* parent) {
  auto* dialog = new QDialog(parent);
  dialog->setObjectName("promptDialog");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(QDialog::tr("Connect to %1").arg(shown(host.label())));
  const bool isSecret = prompt.kind == Prompt::Kind::Secret;

  QLabel* text = plainLabel("promptText", dialog, QString::fromStdString(prompt.text));
  text->setWordWrap(true);
  text->setTextInteractionFlags(Qt::TextSelectableByMouse);
  // A fingerprint should fit on one line.
  text->setMinimumWidth(dialog->fontMetrics().horizontalAdvance('0') * (isSecret ? 48 : 80));
  auto* secret = new QLineEdit(dialog);
  secret->setObjectName("promptSecret");
  secret->setAccessibleName(text->text());
  secret->setEchoMode(QLineEdit::Password);
  secret->setVisible(isSecret);
  QLabel* note = mutedLabel({}, dialog, QDialog::tr("It goes to ssh, and is not stored."));
  note->setVisible(isSecret);

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel, dialog);
  QPushButton* agree = buttons->addButton(consentVerb(prompt.kind), QDialogButtonBox::AcceptRole);
  agree->setObjectName("promptAgree");
  buttons->button(QDialogButtonBox::Cancel)->setObjectName("promptDecline");
  // A stray Return must not trust a key.
  QPushButton* usual =
      isSecret || prompt.kind == Prompt::Kind::Install ? agree : buttons->button(QDialogButtonBox::Cancel);
  usual->setDefault(true);
  (isSecret ? static_cast<QWidget*>(secret) : usual)->setFocus();

  auto* layout = new QVBoxLayout(dialog);
  layout->setSizeConstraint(QLayout::SetFixedSize);
  layout->setSpacing(10);
  for (QWidget* part : std::initializer_list<QWidget*>{text, secret, note, buttons}) layout->addWidget(part);
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QObject::connect(
      dialog, &QDialog::finished, dialog,
      [secret, take = std::move(reply)](int result) {
        take(result == QDialog::Accepted ? std::optional(secret->text().toStdString()) : std::nullopt);
      },
      Qt::SingleShotConnection);
  return dialog;
}

}  // namespace tdscope::ui
