// The libFuzzer target. TDSCOPE_FUZZ_PARSER names the parser, and its seeds go into the folder given first.

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "core/base/error.h"
#include "tests/fuzz/parsers.h"

namespace {

const tdscope::test::Parser& chosenParser() {
  static const tdscope::test::Parser& chosen = []() -> const tdscope::test::Parser& {
    const char* name = std::getenv("TDSCOPE_FUZZ_PARSER");
    for (const auto& parser : tdscope::test::allParsers()) {
      if (name != nullptr && parser.name == name) return parser;
    }
    for (const auto& parser : tdscope::test::allParsers()) std::cout << parser.name << '\n';
    std::cout.flush();
    std::_Exit(name != nullptr ? 2 : 0);
  }();
  return chosen;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  int number = 0;
  for (const std::string& seed : chosenParser().seeds()) {
    if (*argc > 1)
      std::ofstream(std::string((*argv)[1]) + "/seed" + std::to_string(number++), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    chosenParser().run({reinterpret_cast<const char*>(data), size});
  } catch (const tdscope::Error&) {
    return 0;
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
