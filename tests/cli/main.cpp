#include <QCoreApplication>

#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

int main(int argc, char** argv) {
  const QCoreApplication application(argc, argv);
  const tdscope::test::Sandbox state;
  qputenv("XDG_STATE_HOME", state.path().c_str());
  qputenv("XDG_CACHE_HOME", (state / "cache").c_str());
  return tdscope::test::runTests(argc, argv);
}
