#include "tests/support/test_registry.h"

#include <QTest>

#include <vector>

namespace tdscope::test {
namespace {

std::vector<TestFactory>& factories() {
  static std::vector<TestFactory> all;
  return all;
}

}  // namespace

bool registerTest(TestFactory factory) {
  factories().push_back(factory);
  return true;
}

int runTests(int argc, char** argv) {
  QStringList arguments(argv, argv + argc);
  const QString wanted = argc > 1 && !arguments[1].startsWith('-') ? arguments.takeAt(1) : QString();
  int failures = 0;
  int ran = 0;
  for (const TestFactory factory : factories()) {
    const auto test = factory();
    if (!wanted.isEmpty() && QString(test->metaObject()->className()).section("::", -1) != wanted) continue;
    failures += QTest::qExec(test.get(), arguments);
    ++ran;
  }
  if (ran == 0) qCritical("There is no test class %s", qPrintable(wanted));
  return failures == 0 && ran > 0 ? 0 : 1;
}

}  // namespace tdscope::test
