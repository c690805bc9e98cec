#include "ui/jobs/slurm_dialog.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

#include "core/base/scan_setting.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {

QDialog* makeSlurmDialog(Settings& settings, std::function<void(int, std::string)> submit, QWidget* parent) {
  auto* dialog = new QDialog(parent);
  dialog->setObjectName("slurmDialog");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(QDialog::tr("Scan on Slurm"));
  auto* tasks = new QSpinBox(dialog);
  tasks->setObjectName("slurmTasks");
  tasks->setRange(1, static_cast<int>(kMostShards));
  tasks->setValue(settings.value("slurmTasks", 8).toInt());
  auto* arguments = new QLineEdit(settings.value("slurmArguments").toString(), dialog);
  arguments->setObjectName("slurmArguments");
  arguments->setPlaceholderText("--partition cpu --cpus-per-task 16 --time 30");
  arguments->setMinimumWidth(arguments->fontMetrics().averageCharWidth() * 52);
  QLabel* note = mutedLabel({}, dialog,
                            QDialog::tr("The running scans start again on the cluster, and give the same answers. "
                                        "Cancelling one cancels its Slurm jobs."));
  note->setWordWrap(true);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel, dialog);
  buttons->button(QDialogButtonBox::Ok)->setText(QDialog::tr("&Submit"));

  auto* form = new QFormLayout(dialog);
  form->addRow(QDialog::tr("&Tasks"), tasks);
  form->addRow(QDialog::tr("&Arguments"), arguments);
  form->addRow(note);
  form->addRow(buttons);
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QObject::connect(dialog, &QDialog::accepted, dialog, [=, &settings, take = std::move(submit)] {
    settings.setValue("slurmTasks", tasks->value());
    settings.setValue("slurmArguments", arguments->text());
    take(tasks->value(), arguments->text().toStdString());
  });
  return dialog;
}

}  // namespace tdscope::ui
