#include <QApplication>

#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"
#include "ui/jobs/gui_scheduler.h"

int main(int argc, char** argv) {
  const tdscope::test::Sandbox home;
  for (const char* name : {"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "XDG_STATE_HOME"})
    qputenv(name, home.path().c_str());
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qputenv("QT_LOGGING_RULES", "default.warning=false");  // the offscreen platform remarks on every window
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("tdscope-tests");
  const int status = tdscope::test::runTests(argc, argv);
  return tdscope::ui::GuiScheduler::instance().shutDown() ? status : 1;
}
