#include "ui/window/main_window.h"

#include <QApplication>
#include <QClipboard>
#include <QDropEvent>
#include <QFileDialog>
#include <QMimeData>
#include <QSplitter>
#include <QStackedWidget>
#include <QStatusBar>
#include <QVBoxLayout>

#include "ui/common/notice.h"
#include "ui/common/qt_text.h"
#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/raw_dialog.h"
#include "ui/jobs/job_indicator.h"
#include "ui/panels/index_bar.h"
#include "ui/panels/memory_gauge.h"
#include "ui/panels/statistics_panel.h"
#include "ui/panels/storage_panel.h"
#include "ui/panels/view_area.h"
#include "ui/panels/welcome_page.h"
#include "ui/tree/tree_panel.h"
#include "ui/window/exporter.h"
#include "ui/window/window_actions.h"

namespace tdscope::ui {
namespace {

std::vector<std::string> localPaths(const QList<QUrl>& urls) {
  std::vector<std::string> paths;
  for (const QUrl& url : urls) {
    // By way of the encoded form, since a name need not be UTF-8.
    if (url.isLocalFile())
      paths.push_back(QByteArray::fromPercentEncoding(url.path(QUrl::FullyEncoded).toLatin1()).toStdString());
  }
  return paths;
}

}  // namespace

MainWindow::MainWindow(Settings& settings)
    : m_settings(settings),
      m_opener(m_workspace, settings),
      m_actions(new WindowActions(*this, m_workspace, settings)),
      m_banner(new Notice("banner", this, true)),
      m_tree(new TreePanel(m_workspace, this)),
      m_indexBar(new IndexBar(m_workspace, this)),
      m_views(new ViewArea(m_workspace, this)),
      m_splitter(new QSplitter(this)) {
  setWindowIcon(themedIcon("tdscope"));
  setWindowTitle("tdscope");
  setAcceptDrops(true);
  auto* central = new QWidget(this);
  auto* layout = new QVBoxLayout(central);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(m_banner);
  layout->addWidget(makePages(), 1);
  setCentralWidget(central);
  // Text fields would take a dropped folder as text.
  for (QWidget* child : central->findChildren<QWidget*>()) child->setAcceptDrops(false);
  statusBar()->addWidget(new JobIndicator(this));
  statusBar()->addPermanentWidget(new MemoryGauge(m_workspace, this));
  wireActions();

  connect(&m_opener, &Opener::finished, this, [this](const QStringList& problems, const QStringList& notes) {
    m_banner->showLines(problems.isEmpty() ? Tone::Info : Tone::Bad, problems + notes);
  });
  connect(&m_workspace, &Workspace::focusChanged, this, [this] {
    const DatasetPtr& dataset = m_workspace.focus().dataset;
    setWindowTitle(dataset ? shown(dataset->name) + " – tdscope" : "tdscope");
  });
  if (!restoreGeometry(settings.value("geometry").toByteArray())) resize(1400, 820);
  if (!m_splitter->restoreState(settings.value("splitter").toByteArray())) m_splitter->setSizes({560, 840});
}

MainWindow::~MainWindow() {
  // The widgets refer to the workspace, a member, which would otherwise go before them.
  delete takeCentralWidget();
  delete statusBar();
}

QWidget* MainWindow::makeInspector() {
  auto* inspector = new QWidget(this);
  auto* panels = new QHBoxLayout;
  for (const auto& [panel, share] : {std::pair<QWidget*, int>{new StatisticsPanel(m_workspace, inspector), 2},
                                     {new StoragePanel(m_workspace, inspector), 3}}) {
    panel->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);  // or they would shift with their text
    panels->addWidget(panel, share);
  }
  auto* layout = new QVBoxLayout(inspector);
  layout->setContentsMargins(2, 8, 8, 4);
  layout->addWidget(m_indexBar);
  layout->addWidget(m_views, 1);
  layout->addLayout(panels);
  return inspector;
}

QWidget* MainWindow::makePages() {
  m_splitter->addWidget(m_tree);
  m_splitter->addWidget(makeInspector());
  m_splitter->setStretchFactor(1, 1);
  m_splitter->setChildrenCollapsible(false);
  auto* welcome = new WelcomePage(m_settings, this);
  connect(welcome, &WelcomePage::browseRequested, m_actions->openFolder, &QAction::trigger);
  connect(welcome, &WelcomePage::sampleRequested, &m_opener, &Opener::openSample);
  connect(welcome, &WelcomePage::pathChosen, m_actions, &WindowActions::recentChosen);

  auto* pages = new QStackedWidget(this);
  pages->addWidget(welcome);
  pages->addWidget(m_splitter);
  connect(&m_workspace, &Workspace::selectionChanged, pages, [this, pages] {
    const int wanted = m_workspace.count() > 0 ? 1 : 0;
    if (pages->currentIndex() == wanted) return;
    pages->setCurrentIndex(wanted);
    if (wanted == 1) m_tree->setFocus();
  });
  return pages;
}

void MainWindow::wireActions() {
  const auto on = [this](QAction* action, auto slot) { connect(action, &QAction::triggered, this, slot); };
  auto* exporter = new Exporter(this);
  on(m_actions->openFolder, [this] { browse(true); });
  on(m_actions->openFile, [this] { browse(false); });
  on(m_actions->openSample, [this] { m_opener.openSample(); });
  on(m_actions->reload, [this] { m_opener.reload(); });
  on(m_actions->release, [this] { m_workspace.close(m_workspace.current()); });
  on(m_actions->createLike, [this] { showDialog(makeLikeDialog(m_workspace.focus(), this)); });
  on(m_actions->moveToDevice, [this] { showDialog(makeMoveDialog(m_workspace.focus(), this)); });
  on(m_actions->saveCopy, [this] { showDialog(makeCopyDialog(m_workspace.focus(), this)); });
  on(m_actions->exportValues, [this, exporter] { exporter->exportValues(m_workspace.focus()); });
  on(m_actions->exportPicture,
     [this, exporter] { exporter->exportPicture(m_workspace.focus(), *m_views->currentView()); });
  on(m_actions->copyKey,
     [this] { QApplication::clipboard()->setText(QString::fromStdString(formatKey(m_workspace.selection().key))); });
  on(m_actions->groupDots, [this](bool grouped) {
    m_opener.reopen({grouped, m_workspace.focus().dataset->options.rawLeaves});
  });
  on(m_actions->readAs, [this] {
    auto* dialog = new RawDialog(m_workspace.focus(), this);
    connect(dialog, &RawDialog::chosen, &m_opener, &Opener::reopen);
    dialog->open();
  });
  on(m_actions->filterKeys, [this] { m_tree->focusFilter(); });
  on(m_actions->editIndex, [this] { m_indexBar->focusIndex(); });
  connect(m_actions, &WindowActions::recentChosen, this, [this](const std::string& path) { m_opener.open({path}); });
  connect(m_views, &ViewArea::reloadRequested, &m_opener, &Opener::reload);
  connect(exporter, &Exporter::finished, m_banner, &Notice::showMessage);
  m_tree->addActions({m_actions->createLike, m_actions->moveToDevice, m_actions->saveCopy, m_actions->exportValues,
                      m_actions->groupDots, m_actions->readAs, m_actions->copyKey, m_actions->reload,
                      m_actions->release});
}

void MainWindow::browse(bool forFolder) {
  auto* dialog = new QFileDialog(this, forFolder ? tr("Open a folder") : tr("Open files"));
  dialog->setObjectName("openDialog");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(forFolder ? QFileDialog::Directory : QFileDialog::ExistingFiles);
  connect(dialog, &QFileDialog::accepted, this, [this, dialog] { m_opener.open(localPaths(dialog->selectedUrls())); });
  dialog->open();
}

void MainWindow::showDialog(ActionDialog* dialog) {
  connect(dialog, &ActionDialog::produced, &m_opener, &Opener::adopt);
  dialog->open();
}

void MainWindow::showProblem(const QString& message) { m_banner->showMessage(Tone::Bad, message); }

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (localPaths(event->mimeData()->urls()).empty()) return;
  event->setDropAction(Qt::CopyAction);  // never a move, after which the sender would delete the folder
  event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
  m_opener.open(localPaths(event->mimeData()->urls()));
  event->setDropAction(Qt::CopyAction);
  event->accept();
}

void MainWindow::closeEvent(QCloseEvent* event) {
  m_settings.setValue("geometry", saveGeometry());
  if (m_splitter->isVisible()) m_settings.setValue("splitter", m_splitter->saveState());
  QMainWindow::closeEvent(event);
}

}  // namespace tdscope::ui
