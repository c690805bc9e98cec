#pragma once
#include <string_view>

#include "core/vocabulary/results/benchmark_results.h"

namespace tdscope {

inline constexpr std::string_view kReferenceGroup = "tensordict";

/// The published table compares a change to tensordict with the code before it.
enum class ReferenceColumn : std::uint8_t { After, Before };

[[nodiscard]] BenchmarkRun referenceRun(ReferenceColumn column = ReferenceColumn::After);
/// Of a name without its group.
[[nodiscard]] bool isReferenceCase(std::string_view name);
/// For a case that has no true counterpart in C++, what only Python does in it. Empty for every other case.
[[nodiscard]] std::string_view workOnlyPythonDoes(std::string_view fullName);

}  // namespace tdscope
