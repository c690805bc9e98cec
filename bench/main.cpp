#include <benchmark/benchmark.h>

#include <cstdio>
#include <exception>
#include <optional>

#include "bench/cases.h"
#include "bench/support/slow_link.h"
#include "core/benchmarks/runner.h"

namespace tdscope::bench {
namespace {

int runBenchmarkProgram(int argc, char** argv) {
  if (argc > 2 && std::string_view(argv[1]).starts_with(kSlowLinkOption)) {
    relayThroughSlowLink(argv[argc - 1], argv[1] + kSlowLinkOption.size());
    return 0;
  }
  benchmark::Initialize(&argc, argv);
  constexpr std::string_view kPythonOption = "--python=";
  std::string python;
  if (argc == 3 && std::string_view(argv[2]).starts_with(kPythonOption)) python = argv[--argc] + kPythonOption.size();
  const auto valueOf = [&](std::string_view option) -> std::optional<std::string> {
    if (argc != 2 || !std::string_view(argv[1]).starts_with(option)) return std::nullopt;
    return argv[1] + option.size();
  };
  if (const auto path = valueOf(kFillerOption)) {
    runFiller(*path);
    return 0;
  }
  if (const auto path = valueOf("--dataset=")) {
    (void)benchmarkScratchParent(*path);
    registerDatasetCases(*path, python);
  } else if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return 2;
  } else {
    registerReferenceCases();
    registerActionCases();
    registerReadingCases();
    registerScaleCases();
    registerGrowthCases();
#ifdef TDSCOPE_HAS_WINDOW
    registerViewCases();
    registerRemoteCases();
#endif
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
}

}  // namespace
}  // namespace tdscope::bench

int main(int argc, char** argv) {
  try {
    return tdscope::bench::runBenchmarkProgram(argc, argv);
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "tdscope-bench: %s\n", error.what());
    return 2;
  }
}
