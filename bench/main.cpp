#include <benchmark/benchmark.h>

#include <cstdio>
#include <exception>

#include "bench/cases.h"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  try {
    tdscope::bench::registerActionCases();
    tdscope::bench::registerReadingCases();
#ifdef TDSCOPE_HAS_WINDOW
    tdscope::bench::registerViewCases();
#endif
    benchmark::RunSpecifiedBenchmarks();
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "tdscope-bench: %s\n", error.what());
    return 2;
  }
  benchmark::Shutdown();
  return 0;
}
