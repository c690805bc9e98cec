#include <QCoreApplication>

#include "tests/support/test_registry.h"

int main(int argc, char** argv) {
  const QCoreApplication application(argc, argv);
  return tdscope::test::runTests(argc, argv);
}
