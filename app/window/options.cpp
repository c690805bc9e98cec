#include "app/window/options.h"

#include <CLI/CLI.hpp>

#include <map>

#include "app/window/repeatable_option.h"
#include "core/base/file.h"
#include "core/base/text.h"

namespace tdscope::ui {

std::variant<LaunchOptions, int> parseOptions(int argc, const char* const* argv) {
  LaunchOptions options{.route = Route::fromEnvironment()};
  CLI::App app("Browse memory-mapped tensor dicts.", "tdscope");
  app.option_defaults()->ignore_case();
  app.set_version_flag("--version", "tdscope " TDSCOPE_VERSION);
  CLI::Option* paths =
      app.add_option("PATH", options.paths, "Datasets, their files, or folders that hold them; here, or as HOST:PATH");
  app.add_flag("--sample", options.sample, "Open the sample replay buffer")->excludes(paths);
  app.add_option("--select", options.key, "The key to show, in the last dataset");
  app.add_option("--index", options.index, "A slice of it, in NumPy syntax");
  app.add_option("--view", options.view,
                 "overview, record, table, line, image, heatmap, histogram, scatter, channels, text or benchmarks")
      ->transform(lowerCased);
  addRepeatableOption(app, "--pin", options.pins, "Keep this key's view beside the selected one; may be repeated");
  app.add_option("--row", options.row, "Where the row cursor starts");
  app.add_option("--theme", options.theme, "The colours, for this run")
      ->transform(CLI::IsMember({"system", "light", "dark"}, CLI::ignore_case));
  app.add_option("--screenshot", options.screenshot, "Save the window as PNG once the view is complete, and exit")
      ->transform(withHomeExpanded);
  app.add_flag("--install-remote", options.installsRemote,
               "Upload tdscope-cli to a host that lacks it, without asking");
  app.add_option("--remote-prefix", options.route.prefix, "Start it there through this, such as 'docker exec -i NAME'");
  app.add_flag("--new-window", options.newWindow, "Open a window even if one is running");
  app.add_flag("--wait", options.wait, "Open a window, and return only when it closes");
  app.add_flag("--quit", options.quit, "Close the running window");
  // For the Python package alone, and so left out of the help.
  const std::map<std::string, Hosting> hostings{
      {"desktop", Hosting::Desktop}, {"lasting", Hosting::Lasting}, {"embedded", Hosting::Embedded}};
  app.add_option_function<std::string>("--hosted",
                                       [&](const std::string& name) { options.hosting = hostings.at(name); })
      ->check(CLI::IsMember(hostings))
      ->group("");
  app.add_flag("--refresh", options.refreshes)->group("");
  app.add_option("--shared-snapshot", options.sharedSnapshot)->group("");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return options;
}

}  // namespace tdscope::ui
