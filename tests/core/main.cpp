#include <QCoreApplication>

#include <csignal>

#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

int main(int argc, char** argv) {
  const QCoreApplication application(argc, argv);
  const tdscope::test::Sandbox state;
  qputenv("XDG_STATE_HOME", state.path().c_str());
  qputenv("XDG_CACHE_HOME", (state / "cache").c_str());
  (void)std::signal(SIGXFSZ, SIG_IGN);
  // Set TDSCOPE_CUDA_DRIVER=libcuda.so.1 to run the same tests on a real GPU.
  if (!qEnvironmentVariableIsSet("TDSCOPE_CUDA_DRIVER")) qputenv("TDSCOPE_CUDA_DRIVER", TDSCOPE_STAND_IN_CUDA);
  return tdscope::test::runTests(argc, argv);
}
