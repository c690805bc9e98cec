#include "app/window/launch.h"

#include <QApplication>
#include <QTimer>

#include <cstdio>

#include "core/base/error.h"
#include "core/base/text.h"
#include "ui/common/qt_text.h"
#include "ui/views/view.h"
#include "ui/window/main_window.h"

namespace tdscope::ui {
namespace {

constexpr int kFailedStatus = 2;

class Launcher final : public QObject {
 public:
  Launcher(MainWindow& window, LaunchOptions options)
      : QObject(&window), m_window(window), m_options(std::move(options)) {}

  void start() {
    m_showsBenchmarks = m_options.view == "benchmarks";
    if (m_showsBenchmarks) m_options.view.reset();
    if (m_options.paths.empty() && !m_options.sample) return opened({});
    connect(&m_window.opener(), &Opener::finished, this, &Launcher::opened, Qt::SingleShotConnection);
    m_options.paths.empty() ? m_window.opener().openSample() : m_window.opener().open(m_options.paths);
  }

 private:
  void complain(const QString& message) {
    (void)std::fprintf(stderr, "tdscope: %s\n", qUtf8Printable(message));
    m_failed = true;
  }

  void opened(const QStringList& problems) {
    for (const QString& problem : problems) complain(problem);
    try {
      if (m_window.workspace().count() > 0) select(m_window.workspace());
    } catch (const Error& error) {
      complain(shown(error.what()));
      m_window.showProblem(shown(error.what()));
    }
    if (m_showsBenchmarks) m_window.showBenchmarks();
    photographWhenIdle();
  }

  void select(Workspace& workspace) {
    const Dataset& dataset = *workspace.outline(workspace.current())->dataset;
    const Selection wanted{m_options.key ? parseKey(*m_options.key) : workspace.selection().key,
                           m_options.index.value_or(""), true, true};
    (void)dataset.root.at(wanted.key);
    workspace.select(workspace.current(), wanted.key);
    workspace.setIndex(wanted.index);
    for (const std::string& text : m_options.pins) {
      const Key key = parseKey(text);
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

  void photographWhenIdle() {
    if (!m_options.screenshot) return;
    // Idle twice in a row, since a finished job may leave a queued repaint or a request behind.
    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, [this, timer, wasIdle = false]() mutable {
      if (!std::exchange(wasIdle, Scheduler::instance().isIdle()) || !wasIdle) return;
      timer->stop();
      const QString file = fromPath(m_options.screenshot.value_or(""));
      if (!m_window.grab().save(file, "PNG")) complain(file + ": cannot be written");
      QApplication::exit(m_failed ? kFailedStatus : 0);
    });
    timer->start(25);
  }

  MainWindow& m_window;
  LaunchOptions m_options;
  bool m_showsBenchmarks = false;
  bool m_failed = false;
};

}  // namespace

void launch(MainWindow& window, const LaunchOptions& options) { (new Launcher(window, options))->start(); }

}  // namespace tdscope::ui
