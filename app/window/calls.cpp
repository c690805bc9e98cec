#include "app/window/calls.h"

#include <QSocketNotifier>

#include <filesystem>
#include <memory>

#include "app/window/options.h"
#include "ui/window/main_window.h"

namespace tdscope::ui {
namespace {

/// Calls `ready` whenever the line has something, until the notifier is deleted.
void watch(MainWindow& window, Line line, std::function<void(QSocketNotifier&, const std::shared_ptr<Line>&)> ready) {
  auto* notifier = new QSocketNotifier(line.descriptor(), QSocketNotifier::Read, &window);
  QObject::connect(
      notifier, &QSocketNotifier::activated, notifier,
      [notifier, kept = std::make_shared<Line>(std::move(line)), act = std::move(ready)] { act(*notifier, kept); });
}

void serve(MainWindow& window, const std::shared_ptr<Line>& caller) {
  const Line::Message request = caller->receive();
  if (request.empty()) return;
  std::vector<const char*> arguments;  // the folder stands where the program's name would
  for (const std::string& word : request) arguments.push_back(word.c_str());
  auto parsed = parseOptions(static_cast<int>(arguments.size()), arguments.data());
  auto* options = std::get_if<LaunchOptions>(&parsed);
  if (options == nullptr) return;  // a newer program has called, and will open a window of its own

  caller->send({"heard"});
  for (std::string& path : options->paths)
    path = path.empty() ? path : (std::filesystem::path(request[0]) / path).string();
  launch(window, *options, [caller](Line::Message failures) {
    failures.insert(failures.begin(), "done");
    caller->send(failures);
  });
}

}  // namespace

std::optional<int> callWindow(const std::string& name, int argc, const char* const* argv,
                              std::chrono::milliseconds patience) {
  // A dataset on a slow disk goes on opening, and its caller need not wait for it.
  constexpr std::chrono::seconds kLongestOpening{10};
  const auto window = Line::call(name);
  if (!window) return std::nullopt;
  Line::Message request(argv, argv + argc);
  std::error_code ignored;
  request[0] = std::filesystem::current_path(ignored).string();
  window->send(request);
  if (!window->await(patience) || window->receive().empty()) return std::nullopt;

  const Line::Message answer = window->await(kLongestOpening) ? window->receive() : Line::Message();
  return answer.empty() ? 0 : tellFailures({answer.begin() + 1, answer.end()});
}

void takeCalls(MainWindow& window, Line listener) {
  watch(window, std::move(listener), [&window](QSocketNotifier&, const std::shared_ptr<Line>& listening) {
    auto caller = listening->answer();
    if (!caller) return;
    watch(window, std::move(*caller), [&window](QSocketNotifier& once, const std::shared_ptr<Line>& line) {
      once.setEnabled(false);
      once.deleteLater();
      serve(window, line);
    });
  });
}

}  // namespace tdscope::ui
