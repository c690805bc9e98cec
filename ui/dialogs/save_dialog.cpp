#include "ui/dialogs/save_dialog.h"

#include <QFileDialog>
#include <QRegularExpression>

#include "ui/common/qt_text.h"

namespace tdscope::ui {

void askWhereToSave(QWidget* parent, const QString& suggestedName, const SaveFormats& formats,
                    std::function<void(const std::string&)> chosen) {
  auto* dialog = new QFileDialog(parent, QFileDialog::tr("Export"));
  dialog->setObjectName("exportDialog");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  QStringList filters;
  for (const auto& [extension, title] : formats) filters << QStringLiteral("%1 (*.%2)").arg(title, extension);
  dialog->setNameFilters(filters);
  dialog->setDefaultSuffix(formats.front().first);
  dialog->selectFile(
      QString(suggestedName)
          .replace(QRegularExpression(R"([^\w-]+)", QRegularExpression::UseUnicodePropertiesOption), "-"));
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog,
                   [dialog](const QString& filter) { dialog->setDefaultSuffix(filter.section('.', -1).chopped(1)); });
  QObject::connect(dialog, &QFileDialog::fileSelected, parent,
                   [take = std::move(chosen)](const QString& file) { take(toPath(file)); });
  dialog->open();
}

}  // namespace tdscope::ui
