#include "ui/dialogs/path_edit.h"

#include <QAction>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <QPushButton>

#include "core/platform/files.h"
#include "ui/common/controls.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/remote/folder_browser.h"

namespace tdscope::ui {

PathEdit::PathEdit(OpenDatasetPtr source, QString suffix, QWidget* parent)
    : QLineEdit(parent), m_source(std::move(source)), m_suffix(std::move(suffix)) {
  setObjectName("destination");
  suggest();
  QAction* action = addAction(themedIcon("open"), QLineEdit::TrailingPosition);
  action->setToolTip(tr("Choose where"));
  connect(action, &QAction::triggered, this, &PathEdit::browse);
}

void PathEdit::suggest() {
  const std::string& source = m_source->protectedPath;
  // A copy in shared memory is temporary, so its folder is no place for a result.
  const bool isTemporary = source.starts_with(std::string(platform::kSharedMemoryFolder) + "/tdscope-");
  const QString home = isRemote() ? "~" : QDir::homePath();
  if (source.empty() || isTemporary) return setText(home + "/dataset" + m_suffix);
  setText((m_downloads ? home + "/" + fromPath(source).section('/', -1) : fromPath(source)) + m_suffix);
}

std::string PathEdit::path() const {
  if (isRemote()) return text().isEmpty() ? "" : withinRemoteHome(toPath(text()));
  return toPath(text().startsWith("~/") ? QDir::homePath() + text().mid(1) : text());
}

QString PathEdit::onHost() const {
  return m_source->isRemote() ? tr(" on %1").arg(shown(m_source->service()->remote()->host.label())) : QString();
}

QWidget* PathEdit::makePlaceChoice() {
  auto* choice = new QComboBox(parentWidget());
  choice->setObjectName("savePlace");
  choice->setAccessibleName(tr("The machine to save on"));
  choice->addItems({tr("Save%1").arg(onHost()), tr("Download to this machine")});

  connect(choice, &QComboBox::currentIndexChanged, this, [this](int index) {
    m_downloads = index == 1;
    const QSignalBlocker quiet(this);
    suggest();
  });
  // The text may be the same as before, but it means something else.
  connect(choice, &QComboBox::currentIndexChanged, this, [this] { emit textChanged(text()); });
  return choice;
}

void PathEdit::browse() {
  const auto moveInto = [this](const std::string& folder) {
    setText(fromPath(folder) + "/" + text().section('/', -1));
  };
  const QString start = text().section('/', 0, -2);
  if (isRemote()) return askForRemoteFolder(this, m_source->service(), withinRemoteHome(toPath(start)), moveInto);
  askWhatToOpen(
      this, tr("Choose the folder to put it in"), QFileDialog::Directory,
      [moveInto](const std::vector<std::string>& folders) { moveInto(folders.front()); }, start);
}

void askWhereToCreateFrom(const OpenDatasetPtr& source, const QString& suffix, QWidget* parent,
                          std::function<void(const std::string& path, bool downloads)> chosen) {
  auto* dialog = new QDialog(parent);
  dialog->setObjectName("saveRemoteRowsDialog");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(QDialog::tr("Save as a new dataset"));
  dialog->setMinimumWidth(620);
  auto* path = new PathEdit(source, suffix, dialog);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel, dialog);
  buttons->button(QDialogButtonBox::Save)->setObjectName("saveRows");
  auto* form = new QFormLayout(dialog);
  form->addRow(QDialog::tr("&Where"), path->makePlaceChoice());
  form->addRow(QDialog::tr("&Path"), path);
  form->addRow(buttons);
  chainTabsByLayout(*dialog);
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QObject::connect(dialog, &QDialog::accepted, parent,
                   [path, take = std::move(chosen)] { take(path->path(), path->downloads()); });
  dialog->open();
}

}  // namespace tdscope::ui
