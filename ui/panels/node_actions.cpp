#include "ui/panels/node_actions.h"

#include <QApplication>
#include <QClipboard>
#include <QDesktopServices>
#include <QUrl>

#include "core/vocabulary/requests/entries.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {

NodeActions::NodeActions(std::function<Focus()> focus, QObject* parent)
    : QObject(parent),
      copyKey(new QAction(themedIcon("copy"), tr("Copy the &key"), this)),
      copyPython(new QAction(tr("Copy the &Python that loads this"), this)),
      showInFolder(new QAction(tr("Show in f&older"), this)) {
  copyKey->setObjectName("copyKey");
  copyPython->setObjectName("copyPython");
  showInFolder->setObjectName("showInFolder");
  const auto on = [&](QAction* action, std::function<void(const OpenDatasetPtr&, const Selection&)> act) {
    connect(action, &QAction::triggered, this, [focus, act] {
      if (const Focus now = focus(); now.dataset) act(now.dataset, now.subject.selection);
    });
  };
  on(copyKey, [](const OpenDatasetPtr&, const Selection& selection) {
    QApplication::clipboard()->setText(keyText(selection.key));
  });
  const auto decline = [this](const JobFailure& failure) { emit declined(failure.message); };
  on(copyPython, [this, decline](const OpenDatasetPtr& dataset, const Selection& selection) {
    m_asking.ask(
        {}, dataset, PythonRequest{selection}, [this](const std::string& program) { copyProgram(program); }, decline);
  });
  on(showInFolder, [this, decline](const OpenDatasetPtr& dataset, const Selection& selection) {
    m_asking.ask(
        {}, dataset, FolderRequest{selection.key},
        [this, service = dataset->service()](const std::string& folder) { showFolder(*service, folder); }, decline);
  });
}

void NodeActions::copyProgram(const std::string& program) {
  if (program.empty()) {
    emit declined(tr("Python cannot map this directly. Export its values, or save a copy."));
  } else {
    QApplication::clipboard()->setText(QString::fromStdString(program));
  }
}

void NodeActions::showFolder(const Service& service, const std::string& folder) {
  if (folder.empty()) {
    emit declined(tr("This has no file on disk."));
  } else if (service.remote() != nullptr) {
    emit declined(tr("The folder is on another machine: %1").arg(shown(service.addressOf(folder))));
  } else if (!QDesktopServices::openUrl(QUrl::fromLocalFile(fromPath(folder)))) {
    emit declined(tr("No file manager could be started. The folder is %1").arg(shown(folder)));
  }
}

}  // namespace tdscope::ui
