#pragma once
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/job.h"

namespace tdscope {

/// Runs a program to its end with no shell, giving `output` its standard output as it comes. `settings` are NAME=VALUE
/// for its environment. Returns how it failed, with the last of its standard error; empty if it did not. Blocks. Throws
/// Error if it cannot be started, and Cancelled once it and its children have been killed.
[[nodiscard]] std::string runChild(const std::vector<std::string>& command, const std::vector<std::string>& settings,
                                   const Job& job, const std::function<void(std::string_view)>& output);

}  // namespace tdscope
