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
      openRemote(make("openRemote", tr("Open on &another machine…"), "host", "Ctrl+Shift+M")),
      openSample(make("openSample", tr("Open the sa&mple"), nullptr, "")),
      reload(make("reload", tr("Re&load"), "reload", "F5")),
      release(make("release", tr("&Close"), "close", "Ctrl+W")),
      createLike(make("createLike", tr("Create &like…"), "like", "Ctrl+N")),
      moveToDevice(make("moveToDevice", tr("&Move to device…"), "move", "Ctrl+M")),
      saveCopy(make("saveCopy", tr("&Save a copy…"), "save", "Ctrl+Shift+S")),
      exportValues(make("exportValues", tr("&Export values…"), "export", "Ctrl+E")),
      exportPicture(make("exportPicture", tr("Export the &picture…"), nullptr, "Ctrl+Shift+E")),
      exportReport(make("exportReport", tr("Export a repor&t…"), nullptr, "")),
      readAs(make("readAs", tr("&Read as…"), nullptr, "Ctrl+R")),
      groupDots(make("groupDots", tr("&Group dotted names"), nullptr, "Ctrl+G")),
      allComponents(make("allComponents", tr("Show all c&omponents"), nullptr, "")),

      asSteps(make("asSteps", tr("Show as s&teps"), nullptr, "")),
      nameChannels(make("nameChannels", tr("&Name axes and channels…"), nullptr, "")),
      check(make("check", tr("&Check"), "done", "Ctrl+T")),
      findRows(make("findRows", tr("&Find or rank rows"), "search", "Ctrl+Shift+F")),
      listEpisodes(make("showEpisodes", tr("&Episodes"), nullptr, "Ctrl+I")),
      compare(make("compare", tr("Co&mpare"), nullptr, "")),
      series(make("showSeries", tr("&Series of checkpoints"), nullptr, "Ctrl+Shift+D")),
      derive(make("derive", tr("&Derive an entry…"), "add", "Ctrl+D")),
      overrideRows(make("overrideRows", tr("&Rows and steps…"), nullptr, "")),
      followLive(make("followLive", tr("Follow &live"), "streamed", "F6")),
      stayOnNewest(make("stayOnNewest", tr("Stay on the &newest row"), nullptr, "")),

      review(make("review", tr("Arrange for &review"), "play", "Ctrl+Shift+R")),
      keepEpisode(make("keepEpisode", tr("&Keep"), "done", "K")),
      dropEpisode(make("dropEpisode", tr("&Drop"), "dropped", "D")),
      unmarkEpisode(make("unmarkEpisode", tr("&Unmark"), nullptr, "U")),
      noteEpisode(make("noteEpisode", tr("Write a &note"), nullptr, "N")),
      previousEpisode(make("previousEpisode", tr("&Previous episode"), nullptr, "[")),
      nextEpisode(make("nextEpisode", tr("Ne&xt episode"), nullptr, "]")),
      filterKeys(make("filterKeys", tr("&Filter keys"), "search", "Ctrl+F")),
      editIndex(make("editIndex", tr("Edit the &index"), nullptr, "Ctrl+L")),
      goToKey(make("goToKey", tr("Go to a &key…"), nullptr, "Ctrl+K")),
      goToRow(make("goToRow", tr("Go to a &row"), nullptr, "Ctrl+J")),
      back(make("back", tr("&Back"), "back", "Alt+Left")),
      forward(make("forward", tr("F&orward"), "forward", "Alt+Right")),
      play(make("playOrPause", tr("&Play or pause"), "play", "Space")),
      previousRow(make("previousRow", tr("Pre&vious row"), nullptr, ",")),
      nextRow(make("nextRow", tr("&Next row"), nullptr, ".")),
      pinView(make("pinView", tr("&Pin this view"), "pin", "Ctrl+P")),
      resetViews(make("resetViews", tr("&Reset pins and views"), nullptr, "")),
      showDetails(make("showDetails", tr("De&tails and questions"), nullptr, "F9")),
      maximisePanel(make("maximise", tr("&Maximise or restore"), "maximise", "F11")),
      floatPanel(make("float", tr("&Float or dock the panel"), "float", "Shift+F11")),
      showBenchmarks(make("showBenchmarks", tr("&Benchmarks"), "gauge", "Ctrl+B")),
      benchmarkDataset(make("benchmarkDataset", tr("&Benchmark this dataset"), nullptr, "")),
      prepare(make("prepare", tr("Prepare: scan once and &keep"), nullptr, "")),
      listShortcuts(make("listShortcuts", tr("&Keyboard shortcuts"), nullptr, "F1")),
      about(make("about", tr("&About tdscope"), nullptr, "")),
      node(new NodeActions([&workspace] { return workspace.focus(); }, this)),
      panels(new QMenu(tr("P&anels"), &window)),
      layouts(new QMenu(tr("La&youts"), &window)),
      m_settings(settings),
      m_recent(new QMenu(tr("&Recent"), &window)) {
  m_recent->setObjectName("recentMenu");
  m_recent->setIcon(themedIcon("recent"));
  for (QAction* action : {groupDots, allComponents, asSteps, showBenchmarks, followLive, stayOnNewest})
    action->setCheckable(true);
  layouts->setObjectName("layoutsMenu");
  review->setIconText(tr("Review"));
  review->setToolTip(tr("Arrange the cameras, the action, the reward and the text beside the episodes (Ctrl+Shift+R)"));
  overrideRows->setIconText(tr("Keys…"));
  overrideRows->setToolTip(tr("Name the keys that end episodes and hold rewards"));
  pinView->setIconText(tr("Pin"));
  pinView->setToolTip(tr("Keep this view beside the next one (Ctrl+P)"));
  node->copyKey->setShortcut(QKeySequence("Ctrl+Shift+C"));
  node->copyPython->setShortcut(QKeySequence("Ctrl+Shift+P"));
  buildMenus(window);
  buildToolBar(window);
  connect(&settings, &Settings::recentChanged, this, &WindowActions::listRecent, Qt::QueuedConnection);
  connect(&workspace, &Workspace::focusChanged, this, [this, &workspace] { enableFor(workspace); });
  listRecent();
  enableFor(workspace);
}

QAction* WindowActions::make(const char* name, const QString& text, const char* icon, const char* keys) {
  auto* action = new QAction(icon != nullptr ? themedIcon(icon) : QIcon(), text, this);
  action->setObjectName(name);
  action->setShortcut(QKeySequence(keys));
  action->setIconText(withoutMnemonic(text));
  return action;
}

void WindowActions::buildMenus(QMainWindow& window) {
  QMenu* file = window.menuBar()->addMenu(tr("&File"));
  file->addActions({openFolder, openFile, openRemote, m_recent->menuAction(), openSample});
  file->addSeparator();
  file->addActions({saveCopy, exportValues, exportPicture, exportReport});
  file->addSeparator();
  file->addAction(tr("&Quit"), QKeySequence("Ctrl+Q"), &window, &QWidget::close);

  QMenu* dataset = window.menuBar()->addMenu(tr("&Dataset"));
  dataset->addActions({createLike, moveToDevice, benchmarkDataset});
  dataset->addSeparator();
  dataset->addActions(node->all());
  dataset->addSeparator();
  dataset->addActions({asSteps, groupDots, allComponents, nameChannels, readAs, reload, release});

  QMenu* inspect = window.menuBar()->addMenu(tr("&Inspect"));
  inspect->addActions({check, findRows, listEpisodes, compare, series});
  inspect->addSeparator();
  inspect->addActions({prepare, derive, overrideRows});
  inspect->addSeparator();
  inspect->addActions({followLive, stayOnNewest});

  QMenu* episode = window.menuBar()->addMenu(tr("&Episode"));
  episode->addAction(review);
  episode->addSeparator();
  episode->addActions({keepEpisode, dropEpisode, unmarkEpisode, noteEpisode, previousEpisode, nextEpisode});
  QMenu* go = window.menuBar()->addMenu(tr("&Go"));
  go->addActions({back, forward, goToKey, filterKeys, editIndex});
  go->addSeparator();
  go->addActions({play, previousRow, nextRow, goToRow});

  QMenu* view = window.menuBar()->addMenu(tr("&View"));
  view->addActions({pinView, resetViews, showBenchmarks});
  view->addSeparator();
  view->addActions({layouts->menuAction(), panels->menuAction(), showDetails, maximisePanel, floatPanel});
  view->addSeparator();
  addThemes(*view);

  window.menuBar()->addMenu(tr("&Help"))->addActions({listShortcuts, about});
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
  bar->addActions({back, forward});
  for (QAction* action : {back, forward})
    static_cast<QToolButton*>(bar->widgetForAction(action))->setToolButtonStyle(Qt::ToolButtonIconOnly);
  bar->addSeparator();
  bar->addActions({openFolder, m_recent->menuAction()});
  static_cast<QToolButton*>(bar->widgetForAction(m_recent->menuAction()))->setPopupMode(QToolButton::InstantPopup);
  bar->addSeparator();
  bar->addActions({createLike, moveToDevice});
  bar->addSeparator();
  bar->addActions({saveCopy, exportValues});
  bar->addSeparator();
  bar->addActions({check, followLive, reload, release});
  bar->addSeparator();
  bar->addAction(showBenchmarks);
}

void WindowActions::listRecent() {
  m_recent->clear();
  for (const std::string& path : m_settings.recentPaths()) {
    m_recent->addAction(withLiteralAmpersands(shown(path)), this, [this, path] { emit recentChosen(path); });
  }
  m_recent->menuAction()->setEnabled(!m_recent->isEmpty());
  m_recent->addSeparator();
  m_recent->addAction(tr("Clear the list"), &m_settings, &Settings::clearRecent);
}

void WindowActions::enableFor(const Workspace& workspace) {
  const Focus& focus = workspace.focus();
  const bool open = focus.dataset != nullptr;
  const bool temporary = open && focus.dataset->isTemporary;
  for (QAction* action : {release,
                          createLike,
                          moveToDevice,
                          saveCopy,
                          exportPicture,
                          node->copyKey,
                          node->copyPython,
                          node->showInFolder,
                          filterKeys,
                          editIndex,
                          goToKey,
                          goToRow,
                          play,
                          previousRow,
                          nextRow,
                          pinView,
                          check,
                          findRows,
                          listEpisodes,
                          compare,
                          series,
                          exportReport,
                          showDetails,
                          maximisePanel,
                          floatPanel,
                          layouts->menuAction(),
                          panels->menuAction()})
    action->setEnabled(open);
  benchmarkDataset->setEnabled(open && !focus.dataset->path.empty());
  for (QAction* action : {reload, groupDots, asSteps, prepare, derive, overrideRows})
    action->setEnabled(open && !temporary);
  groupDots->setChecked(open && focus.dataset->options.groupDottedNames);
  asSteps->setChecked(open && focus.dataset->options.asSteps);
  nameChannels->setEnabled(open && !temporary && focus.subject.kind == NodeKind::Tensor &&
                           !focus.subject.wholeShape.empty());
  review->setEnabled(open && !focus.dataset->stepLayout.empty());
  // Otherwise these letters are free for a list to search by.
  for (QAction* action : {keepEpisode, dropEpisode, unmarkEpisode, noteEpisode, previousEpisode, nextEpisode})
    action->setEnabled(!workspace.episode().empty());
  allComponents->setEnabled(open && !temporary && focus.dataset->mayHaveComponents);
  allComponents->setChecked(open && focus.dataset->options.allComponents);
  readAs->setEnabled(open && focus.dataset->lacksMetadata && focus.subject.kind == NodeKind::Tensor);
  exportValues->setEnabled(focus.subject.readable);
  release->setText(temporary ? tr("Rele&ase") : tr("&Close"));
  release->setIconText(temporary ? tr("Release") : tr("Close"));
  release->setToolTip(temporary ? tr("Free the memory that this result holds")
                                : tr("Take this dataset out of the tree"));
}

}  // namespace tdscope::ui
