#include <QApplication>

#include <cstdlib>

#include "app/interrupts.h"
#include "app/window/options.h"
#include "ui/common/theme.h"
#include "ui/window/main_window.h"

namespace tdscope::ui {
namespace {

int runWindow(char** argv, const LaunchOptions& options) {
  watchInterrupts([] {
    if (qApp != nullptr)
      QMetaObject::invokeMethod(
          qApp, [] { QApplication::exit(); }, Qt::QueuedConnection);
  });
  int argc = 1;  // the arguments are ours, not Qt's
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("tdscope");
  QApplication::setApplicationName("tdscope");
  Settings settings(!options.screenshot);  // a screenshot neither depends on a user's settings nor changes them
  applyTheme(options.theme ? QString::fromStdString(*options.theme) : settings.value("theme").toString());
  int status = 0;
  {
    MainWindow window(settings);
    launch(window, options);
    window.show();
    status = QApplication::exec();
  }
  if (!Scheduler::instance().shutDown()) std::_Exit(status);  // a stuck job must not meet destructors
  return status;
}

}  // namespace
}  // namespace tdscope::ui

int main(int argc, char** argv) {
  const auto parsed = tdscope::ui::parseOptions(argc, argv);
  const auto* options = std::get_if<tdscope::ui::LaunchOptions>(&parsed);
  const int status = options != nullptr ? tdscope::ui::runWindow(argv, *options) : *std::get_if<int>(&parsed);
  tdscope::dieIfInterrupted();
  return status;
}
