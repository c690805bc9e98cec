#include "ui/window/window_actions.h"

#include <QActionGroup>
#include <QMainWindow>
#include <QMenuBar>
#include <QToolBar>
#include <QToolButton>

#include "ui/common/qt_text.h"
#include "ui/common/theme.h"

namespace tdscope::ui {

WindowActions::WindowActions(QMainWindow& window, const Workspace& workspace, Settings& settings)
    : QObject(&window),
      openFolder(make("openFolder", tr("&Open…"), "open", "Ctrl+O")),
      openFile(make("openFile", tr("Open a &file…"), nullptr, "Ctrl+Shift+O")),
      openSample(make("openSample", tr("Open the sa&mple"), nullptr, "")),
      reload(make("reload", tr("Re&load"), "reload", "F5")),
      release(make("release", tr("&Close"), "close", "Ctrl+W")),
      createLike(make("createLike", tr("Create &like…"), "like", "Ctrl+N")),
      moveToDevice(make("moveToDevice", tr("&Move to device…"), "move", "Ctrl+M")),
      saveCopy(make("saveCopy", tr("&Save a copy…"), "save", "Ctrl+Shift+S")),
      exportValues(make("exportValues", tr("&Export values…"), "export", "Ctrl+E")),
      exportPicture(make("exportPicture", tr("Export the &picture…"), nullptr, "Ctrl+Shift+E")),
      readAs(make("readAs", tr("&Read as…"), nullptr, "Ctrl+R")),
      groupDots(make("groupDots", tr("&Group dotted names"), nullptr, "Ctrl+G")),
      copyKey(make("copyKey", tr("Copy the &key"), "copy", "Ctrl+Shift+C")),
      filterKeys(make("filterKeys", tr("&Filter keys"), "search", "Ctrl+F")),
      editIndex(make("editIndex", tr("Edit the &index"), nullptr, "Ctrl+L")),
      m_settings(settings),
      m_recent(new QMenu(tr("&Recent"), &window)) {
  m_recent->setObjectName("recentMenu");
  m_recent->setIcon(themedIcon("recent"));
  groupDots->setCheckable(true);
  buildMenus(window);
  buildToolBar(window);
  connect(&settings, &Settings::recentChanged, this, &WindowActions::listRecent, Qt::QueuedConnection);
  connect(&workspace, &Workspace::focusChanged, this, [this, &workspace] { enableFor(workspace.focus()); });
  listRecent();
  enableFor(workspace.focus());
}

QAction* WindowActions::make(const char* name, const QString& text, const char* icon, const char* keys) {
  auto* action = new QAction(icon != nullptr ? themedIcon(icon) : QIcon(), text, this);
  action->setObjectName(name);
  action->setShortcut(QKeySequence(keys));
  action->setIconText(QString(text).remove('&').remove(QChar(u'…')));
  return action;
}

void WindowActions::buildMenus(QMainWindow& window) {
  QMenu* file = window.menuBar()->addMenu(tr("&File"));
  file->addActions({openFolder, openFile, m_recent->menuAction(), openSample});
  file->addSeparator();
  file->addActions({saveCopy, exportValues, exportPicture});
  file->addSeparator();
  file->addAction(tr("&Quit"), QKeySequence("Ctrl+Q"), &window, &QWidget::close);

  QMenu* dataset = window.menuBar()->addMenu(tr("&Dataset"));
  dataset->addActions({createLike, moveToDevice});
  dataset->addSeparator();
  dataset->addActions({groupDots, readAs, copyKey, reload, release});

  QMenu* view = window.menuBar()->addMenu(tr("&View"));
  view->addActions({filterKeys, editIndex});
  view->addSeparator();
  addThemes(*view);
}

void WindowActions::addThemes(QMenu& menu) {
  auto* group = new QActionGroup(this);
  for (const auto& theme :
       {std::pair{"system", tr("&System colours")}, {"light", tr("&Light")}, {"dark", tr("&Dark")}}) {
    QAction* action = group->addAction(theme.second);
    action->setObjectName(QString(theme.first) + "Theme");
    action->setCheckable(true);
    action->setChecked(m_settings.value("theme", "system") == theme.first);
    connect(action, &QAction::triggered, this, [this, name = theme.first] {
      applyTheme(name);
      m_settings.setValue("theme", name);
    });
  }
  menu.addActions(group->actions());
}

void WindowActions::buildToolBar(QMainWindow& window) {
  QToolBar* bar = window.addToolBar(tr("Tools"));
  bar->setObjectName("toolBar");
  bar->setMovable(false);
  bar->setIconSize({18, 18});
  bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  bar->toggleViewAction()->setVisible(false);
  bar->addActions({openFolder, m_recent->menuAction()});
  static_cast<QToolButton*>(bar->widgetForAction(m_recent->menuAction()))->setPopupMode(QToolButton::InstantPopup);
  bar->addSeparator();
  bar->addActions({createLike, moveToDevice});
  bar->addSeparator();
  bar->addActions({saveCopy, exportValues});
  bar->addSeparator();
  bar->addActions({reload, release});
}

void WindowActions::listRecent() {
  m_recent->clear();
  for (const std::string& path : m_settings.recentPaths()) {
    m_recent->addAction(shown(path).replace('&', "&&"), this, [this, path] { emit recentChosen(path); });
  }
  m_recent->menuAction()->setEnabled(!m_recent->isEmpty());
  m_recent->addSeparator();
  m_recent->addAction(tr("Clear the list"), &m_settings, &Settings::clearRecent);
}

void WindowActions::enableFor(const Focus& focus) {
  const bool open = focus.dataset != nullptr;
  const bool temporary = open && focus.dataset->isTemporary;
  for (QAction* action : {release, createLike, moveToDevice, saveCopy, exportPicture, copyKey, filterKeys, editIndex})
    action->setEnabled(open);
  reload->setEnabled(open && !temporary);
  groupDots->setEnabled(open && !temporary);
  groupDots->setChecked(open && focus.dataset->options.groupDottedNames);
  readAs->setEnabled(open && focus.dataset->lacksMetadata && focus.subject.kind == NodeKind::Tensor);
  exportValues->setEnabled(focus.subject.readable);
  release->setText(temporary ? tr("Rele&ase") : tr("&Close"));
  release->setIconText(temporary ? tr("Release") : tr("Close"));
  release->setToolTip(temporary ? tr("Free the memory that this result holds")
                                : tr("Take this dataset out of the tree"));
}

}  // namespace tdscope::ui
