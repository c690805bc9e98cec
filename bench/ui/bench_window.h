#pragma once
#include <functional>

#include "core/dict/dataset.h"
#include "ui/views/view.h"
#include "ui/window/main_window.h"

namespace tdscope::bench {

/// The real window on Qt's offscreen platform, with settings of its own.
class BenchWindow {
 public:
  BenchWindow();
  BenchWindow(const BenchWindow&) = delete;
  BenchWindow& operator=(const BenchWindow&) = delete;
  ~BenchWindow();

  [[nodiscard]] ui::MainWindow& window() { return *m_window; }
  [[nodiscard]] ui::Workspace& workspace() { return m_window->workspace(); }
  [[nodiscard]] ui::View& view();

  /// Replaces what is open, and selects `key`. Returns once the window is idle.
  void open(const DatasetPtr& dataset, const Key& key);
  /// Runs the event loop.
  static void runUntil(const std::function<bool()>& done);
  static void settle();
  /// Lets queued replots and paints happen.
  static void paint();

 private:
  std::optional<ui::Settings> m_settings;
  std::optional<ui::MainWindow> m_window;
};

}  // namespace tdscope::bench
