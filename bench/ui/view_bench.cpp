// The window as a user meets it: each time runs from an action to the painted result. The floor, where a case has no
// other, is one repaint of the whole window.

#include <qcustomplot.h>

#include <QAction>
#include <QElapsedTimer>
#include <QHeaderView>
#include <QLineEdit>
#include <QScrollBar>
#include <QTableView>
#include <QTreeView>

#include <filesystem>

#include "bench/cases.h"
#include "bench/support/workbench.h"
#include "bench/ui/bench_window.h"
#include "core/base/memory.h"
#include "core/open/open.h"
#include "core/tensor/sources/derived.h"
#include "core/vocabulary/requests/kept.h"

namespace tdscope::bench {
namespace {

const Key kIdleKey{"idle"};
const Key kLargeKey{"rows", "x"};

/// The large leaf in rows of a shape, opened afresh so that nothing about it is cached.
DatasetPtr largeRows(DType dtype, const Shape& rowShape) {
  const Tensor flat = resolveValues(*openDataset(largeLeaf(dtype)), {{"x"}});
  const std::int64_t rows = flat.elementCount() / elementCount(rowShape);
  TensorDict dict(DictTraits{{rows}});
  dict.set(kLargeKey, reshaped(flat[{Slice{0, rows * elementCount(rowShape)}}], withLeading(rowShape, 0, {rows})));
  dict.set(kIdleKey, Value("nothing to scan"));
  return std::make_shared<const Dataset>(Dataset{.name = "large", .root = dict});
}

/// Watches the GUI thread for its longest stall, and the process for its most private memory.
class Watch : public QObject {
 public:
  Watch() {
    m_clock.start();
    startTimer(1, Qt::PreciseTimer);
  }
  void report(benchmark::State& state, bool withStall) const {
    state.counters["private_MiB"] = static_cast<double>(m_mostBytes) / kMiB;
    if (withStall) state.counters["longest_stall_ms"] = static_cast<double>(m_longestNanoseconds) / 1e6;
  }

 private:
  void timerEvent(QTimerEvent* /*event*/) override {
    m_longestNanoseconds = std::max(m_longestNanoseconds, m_clock.nsecsElapsed());
    m_mostBytes = std::max(m_mostBytes, privateMemoryBytes());
    m_clock.start();
  }
  QElapsedTimer m_clock;
  qint64 m_longestNanoseconds = 0;
  std::int64_t m_mostBytes = 0;
};

/// From selecting a leaf of a newly opened dataset to the exact picture. The floor is the same with nothing kept.
void registerKeptPicture(const char* view, const Key& key, const Shape& rowShape) {
  registerComparison(
      std::string("view/prepared/") + view,
      [=](benchmark::State& state) {
        namespace fs = std::filesystem;
        const std::string path = savedScratch(largeRows(DType::Float32, rowShape)->dict());
        for (const auto& file : fs::recursive_directory_iterator(path))
          fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(1));
        const QByteArray usualCache = qgetenv("XDG_CACHE_HOME");
        qputenv("XDG_CACHE_HOME", scratchPath().c_str());
        const auto restore = qScopeGuard([&] { qputenv("XDG_CACHE_HOME", usualCache); });
        BenchWindow bench;
        bench.window().arrangement().chooseView(key, view);
        qunsetenv("TDSCOPE_CACHE_MIB");
        bool isPrepared = true;  // so that the floor, which goes first, is not
        const auto reopen = [&] {
          bench.open(openDataset(path), kIdleKey);
          const ui::OpenDatasetPtr& dataset = bench.workspace().dataset(0);
          if (std::exchange(isPrepared, !isPrepared)) {
            (void)dataset->ask(CacheRequest{true});
          } else {
            (void)dataset->ask(PrepareRequest{});
          }
        };
        const auto select = [&] {
          bench.workspace().select(0, key);
          BenchWindow::settle();
          if (bench.workspace().dataset(0)->keptSince().has_value() != isPrepared)
            throw Error(ErrorKind::Io, "the turns with and without kept scans are out of step");
        };
        reopen();
        timeAgainstFloor(state, select, select, reopen);
        removeScratch(path);
      },
      3);
}

void registerFirstPicture(const char* view, const Key& key, const Shape& rowShape) {
  registerComparison(std::string("view/first_picture/") + view, [=](benchmark::State& state) {
    BenchWindow bench;
    bench.window().arrangement().chooseView(key, view);
    const auto reopen = [&] { bench.open(largeRows(DType::Float32, rowShape), kIdleKey); };
    const auto select = [&] {
      bench.workspace().select(0, key);
      BenchWindow::runUntil([&] {
        return bench.workspace().focus().subject.selection.key == key &&
               bench.view().progress() != ui::Progress::Reading;
      });
      BenchWindow::paint();
    };
    reopen();
    timeAgainstFloor(
        state, select, [&] { bench.window().repaint(); }, reopen);
    const Watch watch;
    select();
    BenchWindow::settle();
    watch.report(state, false);
  });
}

void panAndZoom(benchmark::State& state, const Shape& rowShape) {
  BenchWindow bench;
  bench.open(largeRows(DType::Float32, rowShape), kLargeKey);
  QCPAxis* axis = bench.view().findChild<QCustomPlot*>()->xAxis;
  std::vector<double> milliseconds;
  const auto frame = [&](const QCPRange& range) {
    QElapsedTimer clock;
    clock.start();
    bool answered = false;
    const QObject listener;
    QObject::connect(&bench.view(), &ui::View::progressed, &listener, [&] { answered = true; });
    axis->setRange(range);
    BenchWindow::runUntil([&] { return answered || ui::GuiScheduler::instance().isIdle(); });
    BenchWindow::paint();
    milliseconds.push_back(static_cast<double>(clock.nsecsElapsed()) / 1e6);
  };
  // From the whole down to single points, with a pan after each step of the wheel.
  const QCPRange whole = axis->range();
  const auto dive = [&] {
    double size = whole.size();
    while ((size *= 0.7) > 30) {
      frame({whole.center() - size / 2, whole.center() + size / 2});
      frame(axis->range() + size / 10);
    }
    frame(whole);
  };
  for ([[maybe_unused]] const auto iteration : state) {
    const std::size_t before = milliseconds.size();
    dive();
    const auto frames = std::span(milliseconds).subspan(before);
    state.SetIterationTime(std::reduce(frames.begin(), frames.end()) / static_cast<double>(frames.size()) / 1000);
  }
  std::ranges::sort(milliseconds);
  state.counters["p99_ms"] = milliseconds[milliseconds.size() * 99 / 100];
  state.counters["slowest_ms"] = milliseconds.back();
}

void play(benchmark::State& state, const Shape& frameShape) {
  BenchWindow bench;
  bench.open(largeRows(DType::UInt8, frameShape), kLargeKey);
  const RowAxis rows = bench.workspace().focus().subject.rows;
  int frames = 0;
  const QObject listener;
  QObject::connect(&bench.view(), &ui::View::progressed, &listener, [&] { ++frames; });
  const auto showNext = [&] {
    bench.workspace().setPosition(rows, (bench.workspace().position(rows) + 1) % rows.count);
    BenchWindow::runUntil([&, before = frames] { return frames > before; });
    BenchWindow::paint();
  };
  timeAgainstFloor(state, showNext, [&] { bench.window().repaint(); });

  auto* speed = bench.window().findChild<QComboBox*>("speed");
  speed->setCurrentIndex(speed->findData(60));
  frames = 0;
  QElapsedTimer clock;
  clock.start();
  bench.window().findChild<QAbstractButton*>("play")->click();
  BenchWindow::runUntil([&] { return clock.elapsed() >= 2000; });
  state.counters["frames_per_s_at_60"] = frames * 1000.0 / static_cast<double>(clock.elapsed());
}

void useLargeTree(benchmark::State& state) {
  BenchWindow bench;
  const std::string& path = manyLeaves(10 * kManyLeaves);
  auto* tree = bench.window().findChild<QTreeView*>("tree");
  auto* filter = bench.window().findChild<QLineEdit*>("keyFilter");
  bench.window().opener().open({path});
  const Watch opening;
  BenchWindow::settle();
  opening.report(state, true);
  state.counters["opening_stall_ms"] = state.counters["longest_stall_ms"];
  const Watch watch;
  const auto step = [](const auto& action) {
    action();
    BenchWindow::paint();
    QThread::msleep(1);  // so that the watch ticks between two steps
    BenchWindow::paint();
  };
  const auto use = [&] {
    step([&] { tree->collapse(tree->model()->index(0, 0)); });
    step([&] { tree->expand(tree->model()->index(0, 0)); });
    for (int tenth = 0; tenth <= 10; ++tenth)
      step([&] { tree->verticalScrollBar()->setValue(tree->verticalScrollBar()->maximum() / 10 * tenth); });
    for (const char* text : {"l", "leaf", "leaf9", "leaf99", "leaf999", ""}) step([&] { filter->setText(text); });
  };
  timeAgainstFloor(state, use, [&] { step([&] { bench.window().repaint(); }); });
  watch.report(state, true);
}

void sortManyEpisodes(benchmark::State& state) {
  constexpr int kReturnColumn = 3;
  const std::string path = savedShortEpisodes(largeLeafBytes() / 200);
  BenchWindow bench;
  bench.open(openDataset(path), {"next", "done"});
  bench.window().findChild<QAction*>("showEpisodes")->trigger();
  BenchWindow::settle();
  auto* list = bench.window().findChild<QTableView*>("episodesList");
  state.counters["episodes"] = list->model()->rowCount();
  const Watch watch;
  const auto sortAndScroll = [&] {
    emit list->horizontalHeader()->sectionClicked(kReturnColumn);
    BenchWindow::settle();
    list->scrollToBottom();
    BenchWindow::paint();
    BenchWindow::settle();
  };
  timeAgainstFloor(state, sortAndScroll, [&] {
    bench.window().repaint();
    BenchWindow::paint();  // so that the watch ticks
  });
  watch.report(state, true);
  removeScratch(path);
}

}  // namespace

void registerViewCases() {
  for (const char* view : {"table", "line", "histogram", "scatter", "channels"})
    registerFirstPicture(view, kLargeKey, {4});
  for (const char* view : {"image", "heatmap"}) registerFirstPicture(view, kLargeKey, {480, 640});
  for (const char* view : {"overview", "record"}) registerFirstPicture(view, {"rows"}, {480, 640});
  for (const char* view : {"line", "histogram"}) registerKeptPicture(view, kLargeKey, {4});
  registerKeptPicture("heatmap", kLargeKey, {1000});
  registerKeptPicture("overview", {"rows"}, {4});
  registerComparison("view/pan_and_zoom/1_channel", [](benchmark::State& state) { panAndZoom(state, {}); });
  registerComparison("view/pan_and_zoom/4_channels", [](benchmark::State& state) { panAndZoom(state, {4}); });
  registerComparison("view/play/84x84", [](benchmark::State& state) { play(state, {84, 84, 3}); });
  registerComparison("view/play/640x480", [](benchmark::State& state) { play(state, {480, 640, 3}); });
  registerComparison("view/episodes/sort", sortManyEpisodes);
  registerComparison("view/tree/100000_leaves", useLargeTree);
}

}  // namespace tdscope::bench
