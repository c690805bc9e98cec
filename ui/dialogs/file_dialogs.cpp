#include "ui/dialogs/file_dialogs.h"

#include <QRegularExpression>

#include "ui/common/qt_text.h"

namespace tdscope::ui {
namespace {

QFileDialog* makeFileDialog(QWidget* parent, const char* objectName, const QString& title) {
  auto* dialog = new QFileDialog(parent, title);
  dialog->setObjectName(objectName);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  return dialog;
}

void openForSaving(QFileDialog* dialog, QString suggestedName, const QString& suffix, PathChosen chosen) {
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->selectFile(
      suggestedName.replace(QRegularExpression(R"([^\w-]+)", QRegularExpression::UseUnicodePropertiesOption), "-") +
      suffix);
  QObject::connect(dialog, &QFileDialog::fileSelected, dialog->parent(),
                   [take = std::move(chosen)](const QString& file) { take(toPath(file)); });
  dialog->open();
}

}  // namespace

std::vector<std::string> localPaths(const QList<QUrl>& urls) {
  std::vector<std::string> paths;
  for (const QUrl& url : urls) {
    // By way of the encoded form, since a name need not be UTF-8.
    if (url.isLocalFile())
      paths.push_back(QByteArray::fromPercentEncoding(url.path(QUrl::FullyEncoded).toLatin1()).toStdString());
  }
  return paths;
}

void askWhatToOpen(QWidget* parent, const QString& title, QFileDialog::FileMode mode,
                   std::function<void(std::vector<std::string>)> chosen, const QString& folder, const QString& filter) {
  QFileDialog* dialog = makeFileDialog(parent, "openDialog", title);
  dialog->setFileMode(mode);
  if (!folder.isEmpty()) dialog->setDirectory(folder);
  if (!filter.isEmpty()) dialog->setNameFilter(filter);
  QObject::connect(dialog, &QFileDialog::accepted, parent, [dialog, take = std::move(chosen)] {
    if (auto paths = localPaths(dialog->selectedUrls()); !paths.empty()) take(std::move(paths));
  });
  dialog->open();
}

void askWhereToSave(QWidget* parent, const QString& suggestedName, const SaveFormats& formats, PathChosen chosen) {
  QFileDialog* dialog = makeFileDialog(parent, "exportDialog", QFileDialog::tr("Export"));
  QStringList filters;
  for (const auto& [extension, title] : formats) filters << QStringLiteral("%1 (*.%2)").arg(title, extension);
  dialog->setNameFilters(filters);
  dialog->setDefaultSuffix(formats.front().first);
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog,
                   [dialog](const QString& filter) { dialog->setDefaultSuffix(filter.section('.', -1).chopped(1)); });
  openForSaving(dialog, suggestedName, {}, std::move(chosen));
}

void askWhereToCreate(QWidget* parent, const QString& sourceName, const QString& suffix, PathChosen chosen) {
  QFileDialog* dialog = makeFileDialog(parent, "saveRowsDialog", QFileDialog::tr("Save as a new dataset"));
  dialog->setOption(QFileDialog::DontConfirmOverwrite);
  openForSaving(dialog, QFileInfo(sourceName).completeBaseName(), suffix, std::move(chosen));
}

}  // namespace tdscope::ui
