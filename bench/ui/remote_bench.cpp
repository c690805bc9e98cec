#include <qcustomplot.h>

#include <QElapsedTimer>

#include <filesystem>
#include <random>

#include "bench/cases.h"
#include "bench/support/slow_link.h"
#include "bench/support/workbench.h"
#include "bench/ui/bench_window.h"
#include "core/base/child_process.h"
#include "core/base/file.h"
#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/platform/process.h"

namespace tdscope::bench {
namespace {

// A dataset behind a slow link. Unless a case says otherwise, its floor is the same work on the same dataset, done
// locally, and `extra_ms` is what the link adds.

std::string programBeside(const std::string& name) {
  return parentPath(resolvedPath(platform::kOwnProgramLink)) + "/" + name;
}

/// The route by which any host is this machine, behind the slow link.
class FarHost {
 public:
  FarHost() {
    writeNewFile(m_tally, "0");
    m_route = {
        .ssh = shellQuoted(programBeside("tdscope-bench")) + " " + std::string(kSlowLinkOption) + shellQuoted(m_tally),
        .remoteProgram = shellQuoted(programBeside("tdscope-cli"))};
  }

  [[nodiscard]] const Route& route() const { return m_route; }
  /// In both directions, since the last login.
  [[nodiscard]] double kilobytesMoved() const {
    return static_cast<double>(parseInteger(File::openToRead(m_tally).readAll(), "the tally")) / 1000;
  }

 private:
  std::string m_tally = scratchPath();
  Route m_route;
};

/// A large file of float32 whose noise grows and shrinks, and never repeats. The usual one repeats, so its envelope
/// would compress far better than that of real data.
const std::string& wanderingValues() {
  static const std::string path = [] {
    std::string made = scratchPath();
    writeNewFile(made, [](const File& file) {
      std::minstd_rand random(1);  // NOLINT(cert-msc*): the same data on every run
      std::vector<float> block(kMiB / sizeof(float));
      for (std::int64_t at = 0; at < largeLeafBytes(); at += kMiB) {
        std::array<float, 16> scales{};
        for (float& scale : scales) scale = static_cast<float>(random()) * 1e-18F;
        for (std::size_t i = 0; i < block.size(); ++i)
          block[i] = (static_cast<float>(random()) - 1e9F) * scales[i % scales.size()];
        file.writeAt(at, std::as_bytes(std::span(block)));
      }
    });
    return made;
  }();
  return path;
}

/// A folder whose leaf rows/x is a large file in rows of a shape, beside an entry "idle" that has nothing to scan.
std::string savedRows(DType dtype, const Shape& rowShape, const std::string& values = {}) {
  const std::int64_t rows = largeLeafBytes() / itemBytes(dtype) / elementCount(rowShape);
  const Json leaf =
      Json::Object{{"shape", withLeading(rowShape, 0, {rows})}, {"dtype", "torch." + std::string(dtypeName(dtype))}};
  std::string path = scratchPath();
  for (const char* folder : {"", "/rows", "/idle"}) makeFolder(path + folder);
  const Json dict = Json::Object{{"type", "TensorDict"}};
  writeNewFile(path + "/meta.json", Json().add("shape", Shape{rows}).add("rows", dict).add("idle", dict).dump());
  writeNewFile(path + "/idle/meta.json", Json().add("shape", Shape{rows}).dump());
  writeNewFile(path + "/rows/meta.json", Json().add("shape", Shape{rows}).add("x", leaf).dump());
  std::filesystem::create_symlink(values.empty() ? largeLeaf(dtype) + "/x.memmap" : values, path + "/rows/x.memmap");
  return path;
}

const Key kRowsLeaf{"rows", "x"};

/// A window that has logged in.
class FarWindow : public BenchWindow {
 public:
  explicit FarWindow(std::string path) : m_path(std::move(path)) {
    (void)window().logins().connections()->connect({{.name = "far"}, host.route()}, {});
  }

  /// Returns once the tree is painted.
  void openTree(bool isRemote) {
    std::optional<QStringList> problems;
    window().opener().open(
        {(isRemote ? "far:" : "") + m_path}, [&](const QStringList& found) { problems = found; }, host.route());
    runUntil([&] { return problems.has_value(); });
    if (!problems->isEmpty()) throw Error(ErrorKind::Io, problems->front().toStdString());
    paint();
  }

  void closeAll() {
    while (workspace().count() > 0) workspace().close(0);
    settle();
  }

  /// Afresh, so that nothing about it is cached.
  void openIdle(bool isRemote) {
    closeAll();
    openTree(isRemote);
    workspace().select(0, {"idle"});
    settle();
    QThread::msleep(200);  // until the link is empty
  }

  /// Returns once its first picture is painted.
  void select(const Key& key) {
    workspace().select(0, key);
    runUntil(
        [&] { return workspace().focus().subject.selection.key == key && view().progress() != ui::Progress::Reading; });
    paint();
  }

  FarHost host;

 private:
  std::string m_path;
};

/// `timed(isRemote)` is timed both ways in turn, each time after `prepare(isRemote)`.
void timeBothWays(benchmark::State& state, const std::function<void(bool)>& timed,
                  const std::function<void(bool)>& prepare) {
  bool nextIsRemote = false;
  prepare(nextIsRemote);
  timeAgainstFloor(
      state, [&] { timed(true); }, [&] { timed(false); }, [&] { prepare(nextIsRemote = !nextIsRemote); });
  state.counters["extra_ms"] = state.counters["floor_ms"] * (state.counters["x_floor"] - 1);
}

void remoteTree(benchmark::State& state, const std::string& path) {
  FarWindow bench(path);
  timeBothWays(
      state, [&](bool isRemote) { bench.openTree(isRemote); }, [&](bool) { bench.closeAll(); });
}

void remoteFirstPicture(benchmark::State& state, const char* view, const Key& key, const Shape& rowShape) {
  FarWindow bench(savedRows(DType::Float32, rowShape));
  bench.window().arrangement().chooseView(key, view);
  timeBothWays(
      state, [&](bool) { bench.select(key); }, [&](bool isRemote) { bench.openIdle(isRemote); });
}

void remoteExactLine(benchmark::State& state, const Shape& rowShape) {
  FarWindow bench(savedRows(DType::Float32, rowShape, wanderingValues()));
  bench.window().arrangement().chooseView(kRowsLeaf, "line");
  const auto draw = [&](bool isRemote) {
    const double before = bench.host.kilobytesMoved();
    bench.select(kRowsLeaf);
    BenchWindow::settle();
    if (isRemote) state.counters["moved_KB"] = bench.host.kilobytesMoved() - before;
  };
  timeBothWays(state, draw, [&](bool isRemote) { bench.openIdle(isRemote); });
}

/// The whole command, from its start to its exit.
void remoteStats(benchmark::State& state) {
  const FarHost host;
  const std::string program = programBeside("tdscope-cli");
  const std::string path = largeLeaf(DType::Float32);
  const auto run = [&](bool isRemote) {
    const std::string failure =
        runChild({program, "stats", (isRemote ? "far:" : "") + path, "x"},
                 {"TDSCOPE_SSH=" + host.route().ssh, "TDSCOPE_REMOTE_CLI=" + host.route().remoteProgram}, {},
                 [](std::string_view) {});
    if (!failure.empty()) throw Error(ErrorKind::Io, failure, program);
  };
  timeBothWays(state, run, [](bool) {});
}

/// Thirty steps in and out, each timed until it is painted, whatever has arrived by then.
void remotePanAndZoom(benchmark::State& state, const char* view, const Shape& rowShape) {
  FarWindow bench(savedRows(DType::Float32, rowShape));
  bench.window().arrangement().chooseView(kRowsLeaf, view);
  double slowest = 0;
  const auto dive = [&](bool isRemote) {
    auto* plot = bench.view().findChild<QCustomPlot*>();
    for (int step = 0; step < 30; ++step) {
      const double seconds = secondsOf([&] {
        plot->xAxis->scaleRange(step < 15 ? 0.7 : 1 / 0.7);
        plot->xAxis->moveRange(plot->xAxis->range().size() / 10);
        plot->replot(QCustomPlot::rpQueuedReplot);
        BenchWindow::paint();
      });
      if (isRemote) slowest = std::max(slowest, seconds);
    }
  };
  timeBothWays(state, dive, [&](bool isRemote) {
    bench.openIdle(isRemote);
    bench.select(kRowsLeaf);
    BenchWindow::settle();
  });
  state.counters["slowest_step_ms"] = 1000 * slowest;
}

/// Frames of noise, which compress worst. The time is that from a pause to the exact frame.
void remotePlay(benchmark::State& state, const char* view, const Key& key) {
  FarWindow bench(savedRows(DType::UInt8, {224, 224, 3}));
  bench.window().arrangement().chooseView(key, view);
  auto* play = bench.window().findChild<QAbstractButton*>("play");
  const auto startPlaying = [&](bool isRemote) {
    bench.openIdle(isRemote);
    bench.select(key);
    BenchWindow::settle();
    // Five seconds, or half of a shorter video, from when the first frame has come.
    const qint64 milliseconds = std::min<qint64>(bench.workspace().focus().subject.rows.count * 1000 / 60, 5000);
    int frames = 0;
    const QObject listener;
    QObject::connect(&bench.view(), &ui::View::progressed, &listener, [&] { ++frames; });
    play->click();
    BenchWindow::runUntil([&] { return frames > 0; });
    frames = 0;
    const double before = bench.host.kilobytesMoved();
    QElapsedTimer clock;
    clock.start();
    BenchWindow::runUntil([&] { return clock.elapsed() >= milliseconds; });
    state.counters[isRemote ? "frames_per_s" : "local_frames_per_s"] =
        frames * 1000.0 / static_cast<double>(clock.elapsed());
    if (isRemote)
      state.counters["Mbit_per_s"] = (bench.host.kilobytesMoved() - before) * 8 / static_cast<double>(clock.elapsed());
  };
  timeBothWays(
      state,
      [&](bool) {
        play->click();
        BenchWindow::runUntil([&] { return bench.view().progress() == ui::Progress::Complete; });
      },
      startPlaying);
}

}  // namespace

void registerRemoteCases() {
  constexpr int kRounds = 5;
  const auto add = [](const std::string& name, const std::function<void(benchmark::State&)>& run, int rounds) {
    registerComparison("remote/" + name, run, rounds);
  };
  add(
      "tree/1_leaf", [](benchmark::State& state) { remoteTree(state, largeLeaf(DType::Float32)); }, kRounds);
  add(
      "tree/10000_leaves", [](benchmark::State& state) { remoteTree(state, manyLeaves()); }, kRounds);
  const auto addFirstPictures = [&](std::initializer_list<const char*> views, const Key& key, const Shape& rowShape) {
    for (const char* view : views) {
      add(
          std::string("first_picture/") + view,
          [=](benchmark::State& state) { remoteFirstPicture(state, view, key, rowShape); }, kRounds);
    }
  };
  addFirstPictures({"table", "line", "histogram", "scatter", "channels"}, kRowsLeaf, {4});
  addFirstPictures({"image", "heatmap"}, kRowsLeaf, {480, 640});
  addFirstPictures({"overview", "record"}, {"rows"}, {480, 640});
  for (const std::int64_t channels : {1, 4, 16}) {
    add(
        "exact_line/" + std::to_string(channels), [=](benchmark::State& state) { remoteExactLine(state, {channels}); },
        3);
  }
  add("stats", remoteStats, kRounds);
  add(
      "pan_and_zoom/line", [](benchmark::State& state) { remotePanAndZoom(state, "line", {4}); }, 3);
  add(
      "pan_and_zoom/heatmap", [](benchmark::State& state) { remotePanAndZoom(state, "heatmap", {640}); }, 3);
  add(
      "play/image", [](benchmark::State& state) { remotePlay(state, "image", kRowsLeaf); }, 1);
  add(
      "play/record", [](benchmark::State& state) { remotePlay(state, "record", {"rows"}); }, 1);
}

}  // namespace tdscope::bench
