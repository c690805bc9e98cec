#include "ui/panels/node_actions.h"

#include <QApplication>
#include <QClipboard>
#include <QDesktopServices>
#include <QUrl>

#include "core/actions/equivalents.h"
#include "core/base/file.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {
namespace {

/// The folder of the leaf's own file, or else the dataset's. Blocks.
std::string folderOf(const Dataset& dataset, const Key& key) {
  const Tensor* values = dataset.root.at(key).values();
  const std::string file = values != nullptr ? values->storage().file : "";
  const std::string path = file.empty() ? dataset.path : file;
  const auto status = fileStatus(path);
  if (!status) return {};
  return status->type == FileType::Folder ? path : parentPath(path);
}

}  // namespace

NodeActions::NodeActions(std::function<Focus()> focus, QObject* parent)
    : QObject(parent),
      copyKey(new QAction(themedIcon("copy"), tr("Copy the &key"), this)),
      copyPython(new QAction(tr("Copy the &Python that loads this"), this)),
      showInFolder(new QAction(tr("Show in f&older"), this)) {
  copyKey->setObjectName("copyKey");
  copyPython->setObjectName("copyPython");
  showInFolder->setObjectName("showInFolder");
  const auto on = [&](QAction* action, std::function<void(const DatasetPtr&, const Selection&)> act) {
    connect(action, &QAction::triggered, this, [focus, act] {
      if (const Focus now = focus(); now.dataset) act(now.dataset, now.subject.selection);
    });
  };
  on(copyKey,
     [](const DatasetPtr&, const Selection& selection) { QApplication::clipboard()->setText(keyText(selection.key)); });
  on(copyPython, [this](const DatasetPtr& dataset, const Selection& selection) {
    const std::string program = pythonLoading(*dataset, selection);
    if (program.empty())
      return emit declined(tr("Python cannot map this directly. Export its values, or save a copy."));
    QApplication::clipboard()->setText(QString::fromStdString(program));
  });
  on(showInFolder,
     [this, finding = std::make_shared<LatestJob>()](const DatasetPtr& dataset, const Selection& selection) {
       finding->start(
           {}, [dataset, key = selection.key](const Job&) { return folderOf(*dataset, key); },
           [this](const std::string& folder) {
             if (folder.empty()) return emit declined(tr("This has no file on disk."));
             if (!QDesktopServices::openUrl(QUrl::fromLocalFile(fromPath(folder))))
               emit declined(tr("No file manager could be started. The folder is %1").arg(shown(folder)));
           },
           [this](const JobFailure& failure) { emit declined(failure.message); });
     });
}

}  // namespace tdscope::ui
