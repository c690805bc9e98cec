#include <fcntl.h>
#include <unistd.h>

#include <QApplication>

#include <cstdio>
#include <cstdlib>

#include "app/interrupts.h"
#include "app/window/calls.h"
#include "app/window/host.h"
#include "app/window/options.h"
#include "core/base/file.h"
#include "core/base/installation.h"
#include "core/remote/login_help.h"
#include "ui/common/theme.h"
#include "ui/window/main_window.h"

namespace tdscope::ui {
namespace {

using namespace std::chrono_literals;

/// Whoever reads the caller's output waits until nobody holds it open.
void letGoOfStandardStreams() {
  const int nowhere = ::open("/dev/null", O_RDWR | O_CLOEXEC);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(nowhere, stream);
  ::close(nowhere);
}

/// Qt's offscreen platform complains of this at each change of layout, and nothing is wrong.
void printUnlessNoise(QtMsgType type, const QMessageLogContext& context, const QString& text) {
  if (!text.contains("propagateSizeHints"))
    (void)std::fprintf(stderr, "%s\n", qPrintable(qFormatLogMessage(type, context, text)));
}

/// The portable bundle's fontconfig would look for its settings where it was built.
void useBundledFontSettings() {
  const std::string settings = parentPath(installation().programFolder) + "/share/tdscope/fonts.conf";
  if (::access(settings.c_str(), R_OK) == 0) ::setenv("FONTCONFIG_FILE", settings.c_str(), 0);
}

/// A window that is `detached` is told what to open by a call, as any later one.
int runWindow(char** argv, const LaunchOptions& options, std::optional<InstanceSocket> listener, bool detached) {
  watchInterrupts([] {
    if (qApp != nullptr)
      QMetaObject::invokeMethod(
          qApp, [] { QApplication::exit(); }, Qt::QueuedConnection);
  });
  qInstallMessageHandler(printUnlessNoise);
  int argc = 1;  // the arguments are ours, not Qt's
  const QApplication application(argc, argv);
  if (detached) letGoOfStandardStreams();  // only now, so that Qt can say why it cannot start
  QApplication::setOrganizationName("tdscope");
  QApplication::setApplicationName("tdscope");
  QApplication::setApplicationVersion(TDSCOPE_VERSION);
  QApplication::setDesktopFileName("org.tdscope.tdscope");
  // A screenshot and a notebook's cell neither depend on a user's settings nor change them.
  Settings settings(!options.screenshot && options.hosting != Hosting::Embedded);
  applyTheme(options.theme ? QString::fromStdString(*options.theme) : settings.value("theme").toString());

  int status = 0;
  {
    MainWindow window(settings, connectTo(), !options.screenshot);
    if (listener) takeCalls(window, *listener);
    std::optional<Host> host;
    if (options.hosting != Hosting::None) {
      host.emplace(window, options.hosting);
    } else if (!detached) {
      launch(window, options, [&](const std::vector<std::string>& failures) {
        const int told = tellFailures(failures);
        if (options.screenshot) QApplication::exit(told);
      });
    }
    window.show();
    status = QApplication::exec();
    listener.reset();  // the next launch need not wait for jobs to stop
  }
  if (!GuiScheduler::instance().shutDown()) std::_Exit(status);  // a stuck job must not meet destructors
  return status;
}

bool hasDisplay() {
  return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
         !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
}

int run(int argc, char** argv, const LaunchOptions& options) {
  useBundledFontSettings();
  if (options.hosting == Hosting::Embedded) Host::prepareEmbedding();
  if (options.hosting != Hosting::None) return runWindow(argv, options, std::nullopt, false);
  if (options.screenshot && !hasDisplay()) qputenv("QT_QPA_PLATFORM", "offscreen");
  if (options.screenshot) return runWindow(argv, options, std::nullopt, false);
  std::string name = InstanceSocket::usualName();
  if (options.quit) return callWindow(name, argc, argv, 5s).value_or(0);
  if (!hasDisplay())
    return tellFailures({"there is no display; 'tdscope-cli report PATH -o report.html' writes a page instead"});

  // Of several calls at once, one gets the name and the others call it.
  std::optional<InstanceSocket> listener = InstanceSocket::claim(name);
  if (options.wait) return runWindow(argv, options, std::move(listener), false);
  if (!listener && !options.newWindow) {
    if (const auto status = callWindow(name, argc, argv, 5s)) return *status;
    listener = InstanceSocket::claim(name);
  }
  if (!listener) {
    name += "-" + std::to_string(::getpid());
    listener = InstanceSocket::claim(name);
  }
  // With no socket, a detached window could not be told what to open.
  if (!listener) return runWindow(argv, options, std::nullopt, false);
  if (::fork() == 0) {
    ::setsid();  // out of reach of the caller's Ctrl-C, and of its terminal's closing
    return runWindow(argv, options, std::move(listener), true);
  }
  listener.reset();
  const auto status = callWindow(name, argc, argv, 60s);
  return status ? *status : tellFailures({"the window did not start"});
}

}  // namespace
}  // namespace tdscope::ui

int main(int argc, char** argv) {
  if (const auto status = tdscope::answerForSsh(argc, argv)) return *status;
  const auto parsed = tdscope::ui::parseOptions(argc, argv);
  const auto* options = std::get_if<tdscope::ui::LaunchOptions>(&parsed);
  const int status = options != nullptr ? tdscope::ui::run(argc, argv, *options) : *std::get_if<int>(&parsed);
  tdscope::dieIfInterrupted();
  return status;
}
