#pragma once
#include <QObject>

#include <memory>

namespace tdscope::test {

using TestFactory = std::unique_ptr<QObject> (*)();
bool registerTest(TestFactory factory);

/// Runs every registered class, or the one that the first argument names. The other arguments are Qt Test's.
int runTests(int argc, char** argv);

}  // namespace tdscope::test

/// Several Qt Test classes share one program, which keeps the links few.
#define TDSCOPE_TEST(Class)                                 \
  [[maybe_unused]] static const bool k##Class##Registered = \
      tdscope::test::registerTest([]() -> std::unique_ptr<QObject> { return std::make_unique<Class>(); })
