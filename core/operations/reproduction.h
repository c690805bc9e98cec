#pragma once
#include "core/operations/operation.h"

namespace tdscope {

/// An operation as a command and as a Python program. Both are empty for a dataset that has no path.
struct Reproduction {
  std::string command;
  std::string python;
};

/// `chosen` is of that kind, and holds the options.
[[nodiscard]] Reproduction reproduce(const OperationInfo& kind, Operation&& chosen, const Target& target);

}  // namespace tdscope
