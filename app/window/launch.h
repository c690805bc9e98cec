#pragma once
#include <optional>
#include <string>
#include <vector>

namespace tdscope::ui {

class MainWindow;

/// What the command line asks of the window.
struct LaunchOptions {
  std::vector<std::string> paths;
  bool sample = false;
  std::optional<std::string> key;
  std::optional<std::string> index;
  std::optional<std::string> view;
  std::vector<std::string> pins;
  std::optional<std::string> row;
  std::optional<std::string> theme;
  std::optional<std::string> screenshot;
};

/// Opens the paths, then selects. With a screenshot, saves it once all work is done and ends the event loop, with
/// status 2 if anything that was asked for failed.
void launch(MainWindow& window, const LaunchOptions& options);

}  // namespace tdscope::ui
