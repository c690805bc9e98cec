#include "app/window/launch.h"

#include <QApplication>
#include <QDeadlineTimer>
#include <QTimer>
#include <QWindow>

#include <cstdio>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/typed_numbers.h"
#include "core/vocabulary/requests/entries.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/views/view.h"
#include "ui/window/main_window.h"

namespace tdscope::ui {
namespace {

/// What the options select, once it is known to exist.
struct Wanted {
  Selection selection;
  std::vector<Key> pins;
  std::optional<Subject> subject;  // empty if the index or a pin is wrong
  QString problem;
};

Key existingKey(const Snapshot& dataset, const std::string& text, const Job& job) {
  return dataset.ask(DescribeRequest{{dataset.ask(FindKeyRequest{text}, job)}}, job).selection.key;
}

/// For a worker. Throws Error for a wrong key. What comes before any later mistake still applies.
Wanted lookUp(const Snapshot& dataset, const LaunchOptions& options, const Key& selected, const Job& job) {
  Wanted wanted{{options.key ? existingKey(dataset, *options.key, job) : selected, options.index.value_or("")}};
  try {
    for (const std::string& text : options.pins) wanted.pins.push_back(existingKey(dataset, text, job));
    wanted.subject = dataset.ask(DescribeRequest{wanted.selection}, job);
  } catch (const Error& error) {
    wanted.problem = shown(error.what());
  }
  return wanted;
}

class Launcher final : public QObject {
 public:
  Launcher(MainWindow& window, LaunchOptions options, Launched done)
      : QObject(&window), m_window(window), m_options(std::move(options)), m_done(std::move(done)) {}

  void start() {
    if (m_options.theme) applyTheme(QString::fromStdString(*m_options.theme));
    if (m_options.raises) {
      m_window.setWindowState(m_window.windowState() & ~Qt::WindowMinimized);
      m_window.raise();
      m_window.activateWindow();
    }
    m_showsBenchmarks = m_options.view == "benchmarks";
    if (m_showsBenchmarks) m_options.view.reset();
    const auto then = [this](const QStringList& problems) { opened(problems); };
    if (m_options.refreshes) return m_window.opener().refreshAll(then);
    if (m_options.sharedSnapshot) return m_window.opener().openShared(*m_options.sharedSnapshot, then);
    if (m_options.paths.empty() && !m_options.sample) return opened({});
    if (m_options.paths.empty()) {
      m_window.opener().openSample(then);
    } else {
      m_window.logins().setInstallsUnasked(m_options.installsRemote);
      m_window.opener().open(m_options.paths, then, m_options.route, m_options.folder);
    }
  }

 private:
  void complain(const QString& message) { m_failures.push_back(message.toStdString()); }

  void opened(const QStringList& problems) {
    m_window.logins().setInstallsUnasked(false);
    for (const QString& problem : problems) complain(problem);
    const bool selects = m_options.key || m_options.index || m_options.view || m_options.row || !m_options.pins.empty();
    const Workspace& workspace = m_window.workspace();
    if (!selects || workspace.count() == 0) {
      finish();
      return;
    }
    m_lookingUp.start(
        {},
        [dataset = workspace.dataset(workspace.current()), options = m_options,
         key = workspace.selection().key](const Job& job) { return lookUp(*dataset, options, key, job); },
        [this, id = workspace.idOf(workspace.current())](const Wanted& wanted) {
          if (!wanted.subject && triesAsStored()) return;
          try {
            if (const int place = m_window.workspace().placeOf(id); place >= 0) select(place, wanted);
          } catch (const Error& error) {
            showMistake(shown(error.what()));
          }
          finish();
        },
        [this](const JobFailure& failure) {
          if (triesAsStored()) return;
          showMistake(failure.message);
          finish();
        });
  }

  /// The options may name what the file stores, and not the timeline that the window has made of it.
  bool triesAsStored() {
    const Workspace& workspace = m_window.workspace();
    if (std::exchange(m_hasTriedAsStored, true) || workspace.current() < 0 ||
        !workspace.dataset(workspace.current())->isTimeline())
      return false;
    OpenOptions options = workspace.dataset(workspace.current())->options;
    options.asSteps = false;
    m_window.opener().reopen(options, [this](const QStringList& problems) { opened(problems); });
    return true;
  }

  void showMistake(const QString& message) {
    complain(message);
    m_window.showProblem(message);
  }

  void finish() {
    if (m_showsBenchmarks) m_window.showBenchmarks();
    if (m_options.screenshot) {
      photographWhenIdle();
    } else {
      finishWhenPainted();
    }
  }

  void select(int place, const Wanted& wanted) {
    Workspace& workspace = m_window.workspace();
    workspace.select(place, wanted.selection.key);
    workspace.setIndex(wanted.selection.index);
    for (const Key& key : wanted.pins) {
      if (std::ranges::count(m_window.arrangement().pins(), key, &Pin::key) == 0) m_window.arrangement().addPin({key});
    }
    if (!wanted.subject) {
      showMistake(wanted.problem);
      return;
    }
    if (m_options.row) {
      const RowAxis& rows = wanted.subject->tableRows;
      const std::int64_t row =
          std::clamp(parseTypedInteger(*m_options.row, "--row"), -kMaxTensorBytes, kMaxTensorBytes);
      workspace.setPosition(rows, rows.positionOf(row));
    }
    if (m_options.view) chooseView(*wanted.subject, *m_options.view);
  }

  void chooseView(const Subject& subject, const std::string& name) {
    std::vector<std::string> fitting;
    for (const ViewKind* kind : allViews()) {
      if (kind->score(subject) > 0) fitting.emplace_back(kind->name);
    }
    if (std::ranges::find(fitting, name) == fitting.end()) {
      throw Error(ErrorKind::Argument,
                  "there is no view '" + name + "' for this selection; choose from " + join(fitting, ", "));
    }
    m_window.arrangement().chooseView(subject.selection.key, QString::fromStdString(name));
  }

  /// Calls `isOver` every so often until it is true, and then finishes.
  void finishOnce(int milliseconds, std::function<bool()> isOver) {
    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, [this, timer, check = std::move(isOver)] {
      if (!check()) return;
      timer->stop();
      m_done(m_failures);
      deleteLater();
    });
    timer->start(milliseconds);
  }

  void finishWhenPainted() {
    // A window on another desktop is never exposed.
    finishOnce(1, [this, patience = QDeadlineTimer(1000)] {
      if (!m_window.windowHandle()->isExposed() && !patience.hasExpired()) return false;
      m_window.repaint();
      return true;
    });
  }

  void photographWhenIdle() {
    // Idle for a whole interval, since a finished job may leave a queued repaint or a request behind.
    connect(&GuiScheduler::instance(), &GuiScheduler::busyChanged, this, [this] { m_wasIdle = false; });
    finishOnce(25, [this] {
      const bool isPlaying = m_window.workspace().playbackSpeed() != 0;  // and so never idle
      if (!std::exchange(m_wasIdle, GuiScheduler::instance().isIdle()) && !isPlaying) return false;
      const QString file = fromPath(m_options.screenshot.value_or(""));
      if (!m_window.grab().save(file, "PNG")) complain(file + ": cannot be written");
      return true;
    });
  }

  MainWindow& m_window;
  LaunchOptions m_options;
  Launched m_done;
  bool m_showsBenchmarks = false;
  bool m_hasTriedAsStored = false;
  bool m_wasIdle = false;
  std::vector<std::string> m_failures;
  LatestJob m_lookingUp;
};

}  // namespace

void launch(MainWindow& window, const LaunchOptions& options, Launched done) {
  if (options.quit) return QApplication::quit();
  (new Launcher(window, options, std::move(done)))->start();
}

int tellFailures(const std::vector<std::string>& failures) {
  for (const std::string& failure : failures) (void)std::fprintf(stderr, "tdscope: %s\n", failure.c_str());
  return failures.empty() ? 0 : 2;
}

}  // namespace tdscope::ui
