#include "ui/window/main_window.h"

#include <QAbstractButton>
#include <QApplication>
#include <QDropEvent>
#include <QFileDialog>
#include <QLineEdit>
#include <QMimeData>
#include <QScreen>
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
#include "ui/docks/panel.h"
#include "ui/episodes/episodes_page.h"
#include "ui/jobs/job_indicator.h"
#include "ui/panels/index_bar.h"
#include "ui/panels/kept_scans_bar.h"
#include "ui/panels/memory_gauge.h"
#include "ui/panels/row_bar.h"
#include "ui/panels/steps_strip.h"
#include "ui/panels/view_area.h"
#include "ui/panels/view_pane.h"
#include "ui/panels/welcome_page.h"
#include "ui/remote/host_list.h"
#include "ui/remote/remote_open_dialog.h"
#include "ui/state/dataset_preferences.h"
#include "ui/tree/tree_panel.h"
#include "ui/window/exporter.h"
#include "ui/window/window_actions.h"
#include "ui/window/workbench.h"

namespace tdscope::ui {
MainWindow::MainWindow(Settings& settings, const ServicePtr& service, bool isAttended)
    : m_settings(settings),
      m_workspace(service),
      m_logins(*this, service, isAttended),
      m_reconnector(m_workspace, m_logins),
      m_opener(m_workspace, settings, m_logins.connections()),
      m_arrangement(settings),
      m_history(m_workspace),
      m_follower(m_workspace, this),
      m_actions(new WindowActions(*this, m_workspace, settings)),
      m_banner(new Notice("banner", this, true)),
      m_workbench(new Workbench(m_workspace, settings, m_arrangement, m_follower, this)),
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
  statusBar()->addWidget(new JobIndicator(settings, this));
  auto* kept = new KeptScansBar(m_workspace, this);
  statusBar()->addPermanentWidget(kept);
  connect(m_actions->prepare, &QAction::triggered, kept, &KeptScansBar::prepare);
  connect(kept, &KeptScansBar::forgotten, this, &MainWindow::reload);
  connect(kept, &KeptScansBar::finished, m_banner, &Notice::showMessage);
  statusBar()->addPermanentWidget(new MemoryGauge(m_workspace, this));
  wireActions();
  wireNavigation();
  wireQuestions();
  wireEpisodes();
  wireRemote();
  restoreSize();

  connect(&m_opener, &Opener::finished, this, [this](const QStringList& problems, const QStringList& notes) {
    m_banner->showLines(problems.isEmpty() ? Tone::Info : Tone::Bad, problems + notes);
  });
  connect(&m_opener, &Opener::unrecognised, this, &MainWindow::offerReadAs);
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

void MainWindow::offerReadAs(const UnknownFile& file) {
  m_banner->offer(tr("Read as…"), [this, file] {
    m_opener.openAsBytes(file, [this](const QStringList& problems) {
      // The dialog is about the focus, which follows once the file has been looked at.
      if (problems.isEmpty())
        connect(&m_workspace, &Workspace::focusChanged, m_actions->readAs, &QAction::trigger, Qt::SingleShotConnection);
    });
  });
}

QWidget* MainWindow::makePages() {
  auto* welcome = new WelcomePage(m_settings, this);
  connect(welcome, &WelcomePage::browseRequested, m_actions->openFolder, &QAction::trigger);
  connect(welcome, &WelcomePage::remoteRequested, m_actions->openRemote, &QAction::trigger);
  connect(welcome, &WelcomePage::sampleRequested, m_actions->openSample, &QAction::trigger);
  connect(welcome, &WelcomePage::pathChosen, m_actions, &WindowActions::recentChosen);

  m_pages->addWidget(welcome);
  m_pages->addWidget(m_workbench);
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
  if (wanted == m_workbench) m_workbench->tree().setFocus();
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
    if (View* view = m_workbench->views().mainPane().view()) exporter->exportPicture(m_workspace.focus(), *view);
  });
  on(m_actions->exportReport, [this, exporter] { exporter->exportReport(m_workspace.focus()); });
  for (const auto& entry : {std::pair{m_actions->allComponents, &OpenOptions::allComponents},
                            {m_actions->groupDots, &OpenOptions::groupDottedNames},
                            {m_actions->asSteps, &OpenOptions::asSteps}}) {
    on(entry.first, [this, option = entry.second](bool isOn) {
      OpenOptions options = m_workspace.focus().dataset->options;
      options.*option = isOn;
      m_opener.reopen(options);
    });
  }
  on(m_actions->readAs, [this] {
    auto* dialog = new RawDialog(m_workspace.focus(), this);
    connect(dialog, &RawDialog::chosen, this, [this](const OpenOptions& options) { m_opener.reopen(options); });
    dialog->open();
  });
  connect(m_actions, &WindowActions::recentChosen, this, [this](const std::string& path) {
    m_opener.open({path}, {}, Route::fromEnvironment(m_settings.prefixOf(path)));
  });
  connect(&m_workbench->views(), &ViewArea::reloadRequested, this, &MainWindow::reload);
  connect(exporter, &Exporter::finished, m_banner, &Notice::showMessage);
  const auto decline = [this](const QString& reason) { m_banner->showMessage(Tone::Info, reason); };
  connect(m_actions->node, &NodeActions::declined, this, decline);
  connect(m_workbench, &Workbench::declined, this, decline);
  m_workbench->tree().addActions(m_actions->node->all());
  m_workbench->tree().addAction(QString())->setSeparator(true);
  m_workbench->tree().addActions({m_actions->createLike, m_actions->moveToDevice, m_actions->saveCopy,
                                  m_actions->exportValues, m_actions->benchmarkDataset, m_actions->nameChannels,
                                  m_actions->groupDots, m_actions->readAs, m_actions->reload, m_actions->release});
  m_workbench->views().mainPane().addActions(m_actions->node->all()
                                             << m_actions->pinView << m_actions->nameChannels << m_actions->exportValues
                                             << m_actions->exportPicture);
}

void MainWindow::wireNavigation() {
  const auto on = [this](QAction* action, auto slot) { connect(action, &QAction::triggered, this, slot); };
  on(m_actions->filterKeys, [this] {
    m_workbench->showTree();
    m_workbench->tree().focusFilter();
  });
  on(m_actions->editIndex, [this] { m_workbench->indexBar().focusIndex(); });
  on(m_actions->goToKey, [this] {
    auto* picker = new KeyPicker(m_workspace, tr("Go to a key"), this);
    connect(picker, &KeyPicker::chosen, this, [this](const NodeRef& node) {
      if (const int place = m_workspace.placeOf(node.dataset); place >= 0) m_workspace.select(place, node.key);
    });
    picker->open();
  });
  on(m_actions->goToRow, [this] { m_workbench->views().rowBar().focusRow(); });
  on(m_actions->previousRow, [this] { m_workbench->views().rowBar().step(-1); });
  on(m_actions->nextRow, [this] { m_workbench->views().rowBar().step(1); });
  on(m_actions->play, [this] {
    // The shortcut takes Space before a button with the focus can.
    auto* button = qobject_cast<QAbstractButton*>(focusWidget());
    if (button != nullptr) {
      button->click();
    } else {
      m_workbench->views().rowBar().togglePlayback();
    }
  });
  on(m_actions->back, [this] { m_history.go(-1); });
  on(m_actions->forward, [this] { m_history.go(1); });
  on(m_actions->pinView, [this] { m_workbench->views().pinMainView(); });
  on(m_actions->resetViews, [this] { m_arrangement.clear(); });
  on(m_actions->listShortcuts, [this] { makeShortcutList(*this)->show(); });
  on(m_actions->about, [this] { makeAboutBox(this)->open(); });
  on(m_actions->showDetails, [this] { m_workbench->toggleQuestions(); });
  on(m_actions->maximisePanel, [this] { m_workbench->toggleMaximised(); });
  on(m_actions->floatPanel, [this] { m_workbench->toggleFloating(); });
  m_workbench->servePanelsMenu(*m_actions->panels);
  m_workbench->serveLayoutsMenu(*m_actions->layouts);
  m_workbench->views().setPinAction(m_actions->pinView);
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
                            {m_actions->compare, Question::Compare},
                            {m_actions->series, Question::Series}}) {
    connect(entry.first, &QAction::triggered, this, [this, question = entry.second] {
      m_actions->showBenchmarks->setChecked(false);
      m_workbench->questions().turnTo(question);
    });
  }
  for (const auto& entry : {std::pair{m_actions->derive, &makeDeriveDialog},
                            {m_actions->overrideRows, &makeRowsDialog},
                            {m_actions->nameChannels, &makeNamesDialog}}) {
    connect(entry.first, &QAction::triggered, this, [this, make = entry.second] {
      ReadingDialog* dialog = make(m_workspace.focus(), this);
      connect(dialog, &ReadingDialog::opened, this, [this](const OpenDatasetPtr& dataset, const Key& key) {
        DatasetPreferences preferences(m_settings);
        preferences.rememberOptions(dataset->path.empty() ? "" : dataset->address(), dataset->options);
        preferences.save(m_settings);
        m_workspace.add(dataset, key);
      });
      dialog->open();
    });
  }
}

void MainWindow::wireEpisodes() {
  const auto on = [this](QAction* action, auto act) {
    connect(action, &QAction::triggered, this, [this, act] {
      if (EpisodesPage* page = m_workbench->questions().episodes()) act(*page);
    });
  };
  on(m_actions->keepEpisode, [](EpisodesPage& page) { page.decide(Decision::Keep); });
  on(m_actions->dropEpisode, [](EpisodesPage& page) { page.decide(Decision::Drop); });
  on(m_actions->unmarkEpisode, [](EpisodesPage& page) { page.decide(Decision::None); });
  on(m_actions->previousEpisode, [](EpisodesPage& page) { page.step(-1); });
  on(m_actions->nextEpisode, [](EpisodesPage& page) { page.step(1); });
  on(m_actions->noteEpisode, [this](EpisodesPage& page) {
    m_workbench->questions().turnTo(Question::Episodes);
    page.editNote();
  });
  connect(m_actions->review, &QAction::triggered, this, [this] {
    m_actions->showBenchmarks->setChecked(false);
    m_workbench->arrangeForReview();
  });
  m_workbench->tree().addFoot(new StepsStrip(m_workspace, m_actions->overrideRows, m_actions->review, m_workbench));

  connect(m_actions->followLive, &QAction::toggled, this, [this](bool follows) {
    m_follower.setFollowing(follows);
    const OpenDatasetPtr& dataset = m_workspace.focus().dataset;
    const bool isListing = m_workbench->questions().tabs()[static_cast<int>(Question::Episodes)]->isInSight();
    if (follows && dataset && !dataset->stepLayout.empty() && !isListing)
      m_workbench->questions().turnTo(Question::Live);
  });
  connect(m_actions->stayOnNewest, &QAction::toggled, &m_follower, &Follower::setStaysOnNewest);
  connect(&m_follower, &Follower::looked, this, [this](const QString& failure) {
    const QString message = failure.isEmpty() ? failure : tr("Waiting for the dataset: %1").arg(failure);
    if (message != statusBar()->currentMessage()) statusBar()->showMessage(message);
  });
  connect(&m_follower, &Follower::nansFound, this, [this](int id, const Problems& nans) {
    // The first is the one to look at, and training that has diverged would bring another with each write.
    if (m_banner->isVisible() && m_banner->text() == m_nanNotice) return;
    QStringList lines;
    for (const Problem& nan : nans) lines << keyText(nan.key) + ": " + shown(nan.message);
    m_banner->showLines(Tone::Bad, lines);
    m_nanNotice = m_banner->text();
    m_banner->offer(tr("Show"), [this, id, first = nans.front()] {
      const int place = m_workspace.placeOf(id);
      if (place < 0) return;
      m_workspace.catchUp(place);
      m_workspace.select(place, first.key);
      m_workspace.goToValue(first.key, first.index.value_or(Shape()));
    });
  });
}

void MainWindow::wireRemote() {
  m_workbench->tree().addFoot(new HostList(m_reconnector, m_workbench));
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
  connect(&m_logins, &Logins::connectionLost, &m_workbench->tree(), qOverload<>(&QWidget::update));
}

void MainWindow::reload() {
  if (m_workspace.current() < 0) return;
  const Service& service = *m_workspace.dataset(m_workspace.current())->service();
  if (service.remote() != nullptr && !service.isConnected()) return m_reconnector.retryNow(*service.remote());
  m_opener.reload();
}

void MainWindow::restoreSize() {
  if (!restoreGeometry(m_settings.value("geometry").toByteArray())) {
    resize(1400, 820);
    // The offscreen platform's screen is tiny, and nobody looks at it.
    if (QApplication::platformName() != "offscreen")
      resize(size().boundedTo(screen()->availableSize() - QSize(8, 2 * fontMetrics().height())));
  }
}

void MainWindow::fitIntoCell(QSize cell) {
  findChild<MemoryGauge*>()->stopTicking();
  statusBar()->setSizeGripEnabled(false);
  resize(cell);
  const bool isNarrow = cell.width() < 1240;
  if (std::exchange(m_isInNarrowCell, isNarrow) == isNarrow) return;
  layout()->activate();
  m_workbench->arrangeAsUsual();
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
  m_workbench->rememberPlaces();
  QMainWindow::closeEvent(event);
}

bool MainWindow::focusNextPrevChild(bool next) {
  chainTabsByLayout(*centralWidget());
  return QMainWindow::focusNextPrevChild(next);
}

}  // namespace tdscope::ui
