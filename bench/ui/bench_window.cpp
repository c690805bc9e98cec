#include "bench/ui/bench_window.h"

#include <QApplication>

#include "tests/support/made_dataset.h"
#include "ui/panels/view_pane.h"

namespace tdscope::bench {

BenchWindow::BenchWindow() {
  if (qApp == nullptr) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qputenv("QT_LOGGING_RULES", "default.warning=false");
    static int argc = 1;
    static std::array<char*, 1> argv{const_cast<char*>("tdscope-bench")};
    new QApplication(argc, argv.data());  // for the rest of the process, as the scheduler is
  }
  qputenv("TDSCOPE_CACHE_MIB", "0");  // a kept scan would spare later turns their work
  m_window.emplace(m_settings.emplace(false)).show();
}

BenchWindow::~BenchWindow() {
  m_window.reset();
  settle();
}

ui::View& BenchWindow::view() { return *m_window->findChild<ui::ViewPane*>("mainPane")->view(); }

void BenchWindow::open(const DatasetPtr& dataset, const Key& key) {
  if (workspace().count() > 0) workspace().close(0);
  const test::MadeDataset made(dataset);
  workspace().add(std::make_shared<const ui::OpenDataset>(made.service, made.opened, Job()), key);
  settle();
}

void BenchWindow::runUntil(const std::function<bool()>& done) {
  while (!done()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

void BenchWindow::settle() {
  for (int round = 0; round < 2; ++round) {
    runUntil([] { return ui::GuiScheduler::instance().isIdle(); });
    paint();
  }
}

void BenchWindow::paint() {
  // One round replots, and the next paints what that made.
  for (int round = 0; round < 2; ++round) QApplication::processEvents();
}

}  // namespace tdscope::bench
