#include "ui/dialogs/loss_box.h"

#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QHBoxLayout>
#include <QPushButton>

#include "ui/common/notice.h"

namespace tdscope::ui {

LossBox::LossBox(QWidget* parent)
    : QWidget(parent), m_list(new Notice("losses", this)), m_allow(new QCheckBox(tr("Allow this &loss"), this)) {
  m_allow->setObjectName("allowLoss");
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins({});
  row->setSpacing(10);
  row->addWidget(m_list, 1);
  row->addWidget(m_allow);
  connect(m_allow, &QCheckBox::toggled, this, &LossBox::changed);
  hide();
}

void LossBox::setLosses(const QStringList& lines) {
  if (lines == m_lines) return;
  m_lines = lines;
  m_allow->setChecked(false);
  QStringList sentences;
  for (const QString& line : lines) sentences << tr("It would lose %1.").arg(line);
  m_list->showLines(Tone::Bad, sentences);
  setVisible(!lines.isEmpty());
  emit changed();
}

bool LossBox::isAllowed() const { return m_allow->isChecked(); }

void askToAllowLoss(QWidget* parent, const QStringList& lines, std::function<void()> again) {
  auto* dialog = new QDialog(parent);
  dialog->setObjectName("lossDialog");
  dialog->setWindowTitle(LossBox::tr("Nothing was saved"));
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setMinimumWidth(680);
  auto* box = new LossBox(dialog);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel, dialog);
  QPushButton* save = buttons->button(QDialogButtonBox::Save);
  save->setObjectName("saveWithLoss");
  auto* layout = new QVBoxLayout(dialog);
  layout->addWidget(box);
  layout->addWidget(buttons);
  QObject::connect(box, &LossBox::changed, save, [box, save] { save->setEnabled(box->isAllowed()); });
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QObject::connect(dialog, &QDialog::accepted, parent, std::move(again));
  box->setLosses(lines);
  dialog->open();
}

}  // namespace tdscope::ui
