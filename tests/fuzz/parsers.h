#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace tdscope::test {

/// One of our parsers, for the seeded property tests and for libFuzzer.
struct Parser {
  std::string_view name;
  /// Parses any bytes, and reads some of every leaf that results. Returns how many leaves could be read. Bad input may
  /// throw Error; anything else that goes wrong is a bug.
  int (*run)(std::string_view bytes);
  /// Sound inputs.
  std::vector<std::string> (*seeds)();
};

[[nodiscard]] const std::vector<Parser>& allParsers();

}  // namespace tdscope::test
