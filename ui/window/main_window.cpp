#include "ui/window/main_window.h"

#include <QAbstractButton>
#include <QApplication>
#include <QDropEvent>
#include <QFileDialog>
#include <QLineEdit>
#include <QMimeData>
#include <QScreen>
#include <QSplitter>
#include <QStackedWidget>
#include <QStatusBar>
#include <QVBoxLayout>

#include "ui/benchmarks/benchmark_panel.h"
#include "ui/common/controls.h"
#include "ui/common/notice.h"
#include "ui/common/qt_text.h"
#include "ui/dialogs/about_box.h"
#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/dialogs/key_picker.h"
#include "ui/dialogs/raw_dialog.h"
#include "ui/dialogs/reading_dialog.h"
#include "ui/dialogs/shortcut_list.h"
#include "ui/jobs/job_indicator.h"
#include "ui/panels/index_bar.h"
#include "ui/panels/memory_gauge.h"
#include "ui/panels/row_bar.h"
#include "ui/panels/view_area.h"
#include "ui/panels/view_pane.h"
#include "ui/panels/welcome_page.h"
#include "ui/questions/question_tabs.h"
#include "ui/remote/host_list.h"
#include "ui/remote/remote_open_dialog.h"
#include "ui/tree/tree_panel.h"
#include "ui/window/exporter.h"
#include "ui/window/window_actions.h"

namespace tdscope::ui {
MainWindow::MainWindow(Settings& settings, const ServicePtr& service, bool isAttended)
    : m_settings(settings),
      m_workspace(service),
      m_logins(*this, service, isAttended),
      m_reconnector(m_workspace, m_logins),
      m_opener(m_workspace, settings, m_logins.connections()),
      m_arrangement(settings),
      m_history(m_workspace),
      m_follower(m_workspace),
      m_actions(new WindowActions(*this, m_workspace, settings)),
      m_banner(new Notice("banner", this, true)),
      m_tree(new TreePanel(m_workspace, this)),
      m_indexBar(new IndexBar(m_workspace, this)),
      m_views(new ViewArea(m_workspace, m_arrangement, this)),
      m_splitter(new QSplitter(this)),
      m_details(new QuestionTabs(m_workspace, m_arrangement, *m_views, this)),
      m_pages(new QStackedWidget(this)) {
  setWindowIcon(themedIcon("tdscope"));
  setWindowTitle("tdscope");
  setAcceptDrops(true);
  setLocale(QLocale::c());  // numbers are written as Python reads them, on plots and in fields too
  auto* central = new QWidget(this);
  auto* layout = new QVBoxLayout(central);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(m_banner);
  layout->addWidget(makePages(), 1);
  setCentralWidget(central);
  // Text fields would take a dropped folder as text.
  for (QLineEdit* field : central->findChildren<QLineEdit*>()) field->setAcceptDrops(false);
  statusBar()->addWidget(new JobIndicator(this));
  statusBar()->addPermanentWidget(new MemoryGauge(m_workspace, this));
  wireActions();
  wireNavigation();
  wireQuestions();
  wireRemote();
  restoreLayout();

  connect(&m_opener, &Opener::finished, this, [this](const QStringList& problems, const QStringList& notes) {
    m_banner->showLines(problems.isEmpty() ? Tone::Info : Tone::Bad, problems + notes);
  });
  connect(&m_workspace, &Workspace::focusChanged, this, [this] {
    const OpenDatasetPtr& dataset = m_workspace.focus().dataset;
    setWindowTitle(dataset ? m_workspace.nameOf(*dataset) + " – tdscope" : "tdscope");
  });
}

MainWindow::~MainWindow() {
  // The widgets refer to the workspace, a member, which would otherwise go before them.
  delete takeCentralWidget();
  delete statusBar();
}

QWidget* MainWindow::makeInspector() {
  auto* inspector = new QWidget(this);
  auto* layout = new QVBoxLayout(inspector);
  layout->setContentsMargins(2, 8, 8, 4);
  layout->addWidget(m_indexBar);
  layout->addWidget(m_views, 1);
  layout->addWidget(m_details);
  return inspector;
}

QWidget* MainWindow::makePages() {
  m_splitter->addWidget(m_tree);
  m_splitter->addWidget(makeInspector());
  m_splitter->setStretchFactor(1, 1);
  m_splitter->setChildrenCollapsible(false);
  auto* welcome = new WelcomePage(m_settings, this);
  connect(welcome, &WelcomePage::browseRequested, m_actions->openFolder, &QAction::trigger);
  connect(welcome, &WelcomePage::remoteRequested, m_actions->openRemote, &QAction::trigger);
  connect(welcome, &WelcomePage::sampleRequested, m_actions->openSample, &QAction::trigger);
  connect(welcome, &WelcomePage::pathChosen, m_actions, &WindowActions::recentChosen);

  m_pages->addWidget(welcome);
  m_pages->addWidget(m_splitter);
  connect(m_actions->showBenchmarks, &QAction::toggled, this, &MainWindow::showPage);
  connect(&m_workspace, &Workspace::selectionChanged, m_pages, [this] {
    m_actions->showBenchmarks->setChecked(false);
    showPage();
  });
  return m_pages;
}

void MainWindow::showPage() {
  const bool benchmarks = m_actions->showBenchmarks->isChecked();
  if (benchmarks && m_benchmarks == nullptr) m_pages->addWidget(m_benchmarks = new BenchmarkPanel(m_workspace, this));
  QWidget* wanted = benchmarks ? m_benchmarks : m_pages->widget(m_workspace.count() > 0 ? 1 : 0);
  if (m_pages->currentWidget() == wanted) return;
  m_pages->setCurrentWidget(wanted);
  if (wanted == m_splitter) m_tree->setFocus();
}

BenchmarkPanel& MainWindow::showBenchmarks() {
  m_actions->showBenchmarks->setChecked(true);
  return *m_benchmarks;
}

void MainWindow::wireActions() {
  const auto on = [this](QAction* action, auto slot) { connect(action, &QAction::triggered, this, slot); };
  auto* exporter = new Exporter(this);
  const auto open = [this](std::vector<std::string> paths) { m_opener.open(std::move(paths)); };
  on(m_actions->openFolder, [this, open] { askWhatToOpen(this, tr("Open a folder"), QFileDialog::Directory, open); });
  on(m_actions->openFile, [this, open] { askWhatToOpen(this, tr("Open files"), QFileDialog::ExistingFiles, open); });
  on(m_actions->openSample, [this] { m_opener.openSample(); });
  on(m_actions->reload, [this] { reload(); });
  on(m_actions->release, [this] { m_workspace.close(m_workspace.current()); });
  on(m_actions->createLike, [this] { showDialog(makeLikeDialog(m_workspace.focus(), this)); });
  on(m_actions->moveToDevice, [this] { showDialog(makeMoveDialog(m_workspace.focus(), this)); });
  on(m_actions->benchmarkDataset, [this] { showBenchmarks().runOnDataset(); });
  on(m_actions->saveCopy, [this] { showDialog(makeCopyDialog(m_workspace.focus(), this)); });
  on(m_actions->exportValues, [this, exporter] { exporter->exportValues(m_workspace.focus()); });
  on(m_actions->exportPicture, [this, exporter] {
    if (View* view = m_views->mainPane().view()) exporter->exportPicture(m_workspace.focus(), *view);
  });
  on(m_actions->exportReport, [this, exporter] { exporter->exportReport(m_workspace.focus()); });
  on(m_actions->allComponents, [this](bool all) {
    OpenOptions options = m_workspace.focus().dataset->options;
    options.allComponents = all;
    m_opener.reopen(options);
  });
  on(m_actions->groupDots, [this](bool grouped) {
    OpenOptions options = m_workspace.focus().dataset->options;
    options.groupDottedNames = grouped;
    m_opener.reopen(options);
  });
  on(m_actions->readAs, [this] {
    auto* dialog = new RawDialog(m_workspace.focus(), this);
    connect(dialog, &RawDialog::chosen, &m_opener, &Opener::reopen);
    dialog->open();
  });
  connect(m_actions, &WindowActions::recentChosen, this, [this](const std::string& path) {
    m_opener.open({path}, {}, Route::fromEnvironment(m_settings.prefixOf(path)));
  });
  connect(m_views, &ViewArea::reloadRequested, this, &MainWindow::reload);
  connect(exporter, &Exporter::finished, m_banner, &Notice::showMessage);
  const auto decline = [this](const QString& reason) { m_banner->showMessage(Tone::Info, reason); };
  connect(m_actions->node, &NodeActions::declined, this, decline);
  connect(m_views, &ViewArea::declined, this, decline);
  m_tree->addActions(m_actions->node->all());
  m_tree->addAction(QString())->setSeparator(true);
  m_tree->addActions({m_actions->createLike, m_actions->moveToDevice, m_actions->saveCopy, m_actions->exportValues,
                      m_actions->benchmarkDataset, m_actions->groupDots, m_actions->readAs, m_actions->reload,
                      m_actions->release});
  m_views->mainPane().addActions(m_actions->node->all()
                                 << m_actions->pinView << m_actions->exportValues << m_actions->exportPicture);
}

void MainWindow::wireNavigation() {
  const auto on = [this](QAction* action, auto slot) { connect(action, &QAction::triggered, this, slot); };
  on(m_actions->filterKeys, [this] { m_tree->focusFilter(); });
  on(m_actions->editIndex, [this] { m_indexBar->focusIndex(); });
  on(m_actions->goToKey, [this] {
    auto* picker = new KeyPicker(m_workspace, tr("Go to a key"), this);
    connect(picker, &KeyPicker::chosen, this, [this](const NodeRef& node) {
      if (const int place = m_workspace.placeOf(node.dataset); place >= 0) m_workspace.select(place, node.key);
    });
    picker->open();
  });
  on(m_actions->goToRow, [this] { m_views->rowBar().focusRow(); });
  on(m_actions->previousRow, [this] { m_views->rowBar().step(-1); });
  on(m_actions->nextRow, [this] { m_views->rowBar().step(1); });
  on(m_actions->play, [this] {
    // The shortcut takes Space before a button with the focus can.
    auto* button = qobject_cast<QAbstractButton*>(focusWidget());
    if (button != nullptr) {
      button->click();
    } else {
      m_views->rowBar().togglePlayback();
    }
  });
  on(m_actions->back, [this] { m_history.go(-1); });
  on(m_actions->forward, [this] { m_history.go(1); });
  on(m_actions->pinView, [this] { m_views->pinMainView(); });
  on(m_actions->resetViews, [this] { m_arrangement.clear(); });
  on(m_actions->listShortcuts, [this] { makeShortcutList(*this)->show(); });
  on(m_actions->about, [this] { makeAboutBox(this)->open(); });
  connect(m_actions->showDetails, &QAction::toggled, m_details, &QWidget::setVisible);
  m_views->setPinAction(m_actions->pinView);
  const auto showHistory = [this] {
    m_actions->back->setEnabled(m_history.canGo(-1));
    m_actions->forward->setEnabled(m_history.canGo(1));
  };
  connect(&m_history, &History::changed, this, showHistory);
  showHistory();
}

void MainWindow::wireQuestions() {
  for (const auto& entry : {std::pair{m_actions->check, Question::Problems},
                            {m_actions->findRows, Question::Find},
                            {m_actions->listEpisodes, Question::Episodes},
                            {m_actions->compare, Question::Compare}}) {
    connect(entry.first, &QAction::triggered, this, [this, question = entry.second] {
      m_actions->showBenchmarks->setChecked(false);
      m_actions->showDetails->setChecked(true);
      m_details->turnTo(question);
    });
  }
  for (const auto& entry :
       {std::pair{m_actions->derive, &makeDeriveDialog}, {m_actions->overrideRows, &makeRowsDialog}}) {
    connect(entry.first, &QAction::triggered, this, [this, make = entry.second] {
      ReadingDialog* dialog = make(m_workspace.focus(), this);
      connect(dialog, &ReadingDialog::opened, &m_workspace, &Workspace::add);
      dialog->open();
    });
  }
  connect(m_actions->followLive, &QAction::toggled, &m_follower, &Follower::setFollowing);
  connect(m_actions->stayOnNewest, &QAction::toggled, &m_follower, &Follower::setStaysOnNewest);
  connect(&m_follower, &Follower::looked, this, [this](const QString& failure) {
    statusBar()->showMessage(failure.isEmpty() ? failure : tr("Waiting for the dataset: %1").arg(failure));
  });
}

void MainWindow::wireRemote() {
  m_tree->addFoot(new HostList(m_reconnector, m_tree));
  connect(m_actions->openRemote, &QAction::triggered, this, [this] {
    auto* dialog = new RemoteOpenDialog(m_logins, m_settings, this);
    connect(dialog, &RemoteOpenDialog::chosen, this, [this](const std::string& address, const std::string& prefix) {
      m_opener.open({address}, {}, Route::fromEnvironment(prefix));
    });
    dialog->open();
  });
  connect(&m_workspace, &Workspace::datasetRemoved, &m_logins, &Logins::closeUnusedSoon);
  connect(&m_logins, &Logins::remarked, this,
          [this](const QString& text) { m_banner->showMessage(Tone::Info, sentence(text)); });
  connect(&m_reconnector, &Reconnector::lost, this,
          [this](const QString& text) { m_banner->showMessage(Tone::Caution, text); });
  connect(&m_reconnector, &Reconnector::recovered, this,
          [this](const QString& text) { m_banner->showMessage(Tone::Good, text); });
  connect(&m_logins, &Logins::connectionLost, m_tree, qOverload<>(&QWidget::update));
}

void MainWindow::reload() {
  if (m_workspace.current() < 0) return;
  const Service& service = *m_workspace.dataset(m_workspace.current())->service();
  if (service.remote() != nullptr && !service.isConnected()) return m_reconnector.retryNow(*service.remote());
  m_opener.reload();
}

void MainWindow::restoreLayout() {
  if (!restoreGeometry(m_settings.value("geometry").toByteArray())) {
    resize(1400, 820);
    // The offscreen platform's screen is tiny, and nobody looks at it.
    if (QApplication::platformName() != "offscreen")
      resize(size().boundedTo(screen()->availableSize() - QSize(8, 2 * fontMetrics().height())));
  }
  if (!m_splitter->restoreState(m_settings.value("splitter").toByteArray())) m_splitter->setSizes({480, width() - 480});
  m_views->splitter().restoreState(m_settings.value("pinSplitter").toByteArray());
  m_actions->showDetails->setChecked(m_settings.value("details", true).toBool());
  m_details->setVisible(m_actions->showDetails->isChecked());
}

void MainWindow::fitIntoCell(QSize cell) {
  findChild<MemoryGauge*>()->stopTicking();
  statusBar()->setSizeGripEnabled(false);
  resize(cell);
  const bool isNarrow = cell.width() < 1240;
  if (std::exchange(m_isInNarrowCell, isNarrow) == isNarrow) return;
  m_tree->setNarrow(isNarrow);
  const int treeWidth = isNarrow ? 340 : 480;
  m_splitter->setSizes({treeWidth, width() - treeWidth});
}

void MainWindow::showDialog(ActionDialog* dialog) {
  dialog->setLocalService(m_workspace.service());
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
  if (m_views->splitter().widget(1)->isVisible()) m_settings.setValue("pinSplitter", m_views->splitter().saveState());
  m_settings.setValue("details", m_actions->showDetails->isChecked());
  QMainWindow::closeEvent(event);
}

bool MainWindow::focusNextPrevChild(bool next) {
  chainTabsByLayout(*centralWidget());
  return QMainWindow::focusNextPrevChild(next);
}

}  // namespace tdscope::ui
