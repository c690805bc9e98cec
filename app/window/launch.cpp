#include "app/window/launch.h"

#include <QApplication>
#include <QDeadlineTimer>
#include <QTimer>
#include <QWindow>

#include <cstdio>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/typed_key.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/views/view.h"
#include "ui/window/main_window.h"

namespace tdscope::ui {
namespace {

class Launcher final : public QObject {
 public:
  Launcher(MainWindow& window, LaunchOptions options, Launched done)
      : QObject(&window), m_window(window), m_options(std::move(options)), m_done(std::move(done)) {}

  void start() {
    if (m_options.theme) applyTheme(QString::fromStdString(*m_options.theme));
    m_window.setWindowState(m_window.windowState() & ~Qt::WindowMinimized);
    m_window.raise();
    m_window.activateWindow();
    m_showsBenchmarks = m_options.view == "benchmarks";
    if (m_showsBenchmarks) m_options.view.reset();
    if (m_options.paths.empty() && !m_options.sample) return opened({});
    const auto then = [this](const QStringList& problems) { opened(problems); };
    m_options.paths.empty() ? m_window.opener().openSample(then) : m_window.opener().open(m_options.paths, then);
  }

 private:
  void complain(const QString& message) { m_failures.push_back(message.toStdString()); }

  void opened(const QStringList& problems) {
    for (const QString& problem : problems) complain(problem);
    const bool selects = m_options.key || m_options.index || m_options.view || m_options.row || !m_options.pins.empty();
    try {
      if (selects && m_window.workspace().count() > 0) select(m_window.workspace());
    } catch (const Error& error) {
      complain(shown(error.what()));
      m_window.showProblem(shown(error.what()));
    }
    if (m_showsBenchmarks) m_window.showBenchmarks();
    m_options.screenshot ? photographWhenIdle() : finishWhenPainted();
  }

  void select(Workspace& workspace) {
    const Dataset& dataset = *workspace.outline(workspace.current())->dataset;
    const Selection wanted{m_options.key ? findTypedKey(dataset.root, *m_options.key) : workspace.selection().key,
                           m_options.index.value_or(""), true, true};
    (void)dataset.root.at(wanted.key);
    workspace.select(workspace.current(), wanted.key);
    workspace.setIndex(wanted.index);
    for (const std::string& text : m_options.pins) {
      const Key key = findTypedKey(dataset.root, text);
      (void)dataset.root.at(key);
      if (std::ranges::count(m_window.arrangement().pins(), key, &Pin::key) == 0) m_window.arrangement().addPin({key});
    }
    if (!m_options.view && !m_options.row && !m_options.index) return;
    const Subject subject = describe(dataset, wanted);
    if (m_options.row) {
      const std::int64_t row = std::clamp(parseInteger(*m_options.row, "--row"), -kMaxTensorBytes, kMaxTensorBytes);
      workspace.setPosition(subject.tableRows, subject.tableRows.positionOf(row));
    }
    if (m_options.view) chooseView(subject, *m_options.view);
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
    // Idle twice in a row, since a finished job may leave a queued repaint or a request behind.
    finishOnce(25, [this, wasIdle = false]() mutable {
      if (!std::exchange(wasIdle, Scheduler::instance().isIdle()) || !wasIdle) return false;
      const QString file = fromPath(m_options.screenshot.value_or(""));
      if (!m_window.grab().save(file, "PNG")) complain(file + ": cannot be written");
      return true;
    });
  }

  MainWindow& m_window;
  LaunchOptions m_options;
  Launched m_done;
  bool m_showsBenchmarks = false;
  std::vector<std::string> m_failures;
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
