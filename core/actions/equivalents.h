#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "core/actions/scope.h"

namespace tdscope {

/// The same action elsewhere, ready to paste. Each is one line, or empty where there is no such line.
struct Equivalents {
  std::string python;
  std::string command;
  std::vector<std::string> differences;  ///< Where Python would behave otherwise, or why a line is empty.
};

/// Starts both lines: Python loads the scope, and the command names it. The caller appends what the action does.
/// `argument` is the command's positional argument after PATH.
[[nodiscard]] Equivalents startEquivalents(const Dataset& dataset, const Scope& scope, std::string_view command,
                                           const std::string& argument);

/// A short program that loads the selection as `data`: with tensordict where that reads the dataset, else by mapping
/// the leaf's bytes. Empty where neither can be done.
[[nodiscard]] std::string pythonLoading(const Dataset& dataset, const Selection& selection);

/// ` --name VALUE`, quoted for a shell.
[[nodiscard]] std::string commandOption(std::string_view name, const std::string& value);
/// A key as tensordict takes it: 'a' or ('next', 'a').
[[nodiscard]] std::string pythonKey(const Key& key);
/// A Python call that casts the floating-point leaves of a dict.
[[nodiscard]] std::string pythonCastOfFloats(DType dtype);

/// Appends to each line that is not empty.
void extendEquivalents(Equivalents& equivalents, const std::string& python, const std::string& command);

}  // namespace tdscope
