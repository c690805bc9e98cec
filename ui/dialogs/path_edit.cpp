#include "ui/dialogs/path_edit.h"

#include <QAction>
#include <QFileDialog>

#include "core/platform/files.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/dialogs/file_dialogs.h"

namespace tdscope::ui {

PathEdit::PathEdit(const std::string& source, const QString& suffix, QWidget* parent) : QLineEdit(parent) {
  setObjectName("destination");
  // A copy in shared memory is temporary, so its folder is no place for a result.
  const bool isTemporary = source.starts_with(std::string(platform::kSharedMemoryFolder) + "/tdscope-");
  setText((source.empty() || isTemporary ? QDir::homePath() + "/dataset" : fromPath(source)) + suffix);
  QAction* action = addAction(themedIcon("open"), QLineEdit::TrailingPosition);
  action->setToolTip(tr("Choose where"));
  connect(action, &QAction::triggered, this, &PathEdit::browse);
}

std::string PathEdit::path() const {
  return toPath(text().startsWith("~/") ? QDir::homePath() + text().mid(1) : text());
}

void PathEdit::browse() {
  const auto moveInto = [this](const std::vector<std::string>& folders) {
    setText(fromPath(folders.front()) + "/" + text().section('/', -1));
  };
  askWhatToOpen(this, tr("Choose the folder to put it in"), QFileDialog::Directory, moveInto,
                text().section('/', 0, -2));
}

}  // namespace tdscope::ui
