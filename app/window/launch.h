#pragma once
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/vocabulary/address.h"

namespace tdscope::ui {

class MainWindow;

/// How a Python process has started the window, if one has.
enum class Hosting : std::uint8_t {
  None,
  Desktop,   ///< It ends with that process.
  Lasting,   ///< It shows only what is on disk, and stays.
  Embedded,  ///< It is off screen, and a notebook shows it.
};

/// What the command line asks of the window.
struct LaunchOptions {
  std::vector<std::string> paths;
  std::string folder;  ///< What relative paths are in; by default the working folder.
  Route route;
  bool installsRemote = false;
  bool sample = false;
  std::optional<std::string> key;
  std::optional<std::string> index;
  std::optional<std::string> view;
  std::vector<std::string> pins;
  std::optional<std::string> row;
  std::optional<std::string> theme;
  std::optional<std::string> screenshot;
  bool newWindow = false;
  bool wait = false;
  bool quit = false;
  Hosting hosting = Hosting::None;
  std::optional<std::string> sharedSnapshot;  ///< Opened in place of any path.
  bool refreshes = false;                     ///< What is open already, and nothing else.
  bool raises = true;
};

/// Gets a printable line for each thing that was asked for and failed.
using Launched = std::function<void(std::vector<std::string> failures)>;

/// Raises the window, opens the paths, and selects. `done` is called once that is painted or, with a screenshot, once
/// all work is done and the picture is saved.
void launch(MainWindow& window, const LaunchOptions& options, Launched done);

/// Prints them on standard error, and returns the exit status that they call for.
[[nodiscard]] int tellFailures(const std::vector<std::string>& failures);

}  // namespace tdscope::ui
