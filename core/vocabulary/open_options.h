#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tdscope {

/// Where to find the parts of a step, as parseKey() reads them. An empty one is found by TorchRL's conventions.
struct StepKeys {
  std::string done;
  std::string reward;
  std::string id;
};

/// How the user asked for a path to be read.
struct OpenOptions {
  bool groupDottedNames = false;  ///< Show "a.b" as "b" in a dict "a".
  /// For a folder whose metadata is lost, how to read a file: "KEY=DTYPE" or "KEY=DTYPE:SHAPE", where one size may be
  /// -1.
  std::vector<std::string> rawLeaves;
  std::vector<std::string> derived;  ///< Entries to add, each "KEY = EXPRESSION".
  // These replace what the dataset says, or what is estimated, of its rows.
  std::optional<std::int64_t> filledRows;
  std::optional<std::int64_t> oldestRow;
  std::optional<std::size_t> timeAxis;
  StepKeys stepKeys;
  bool allComponents =
      false;  ///< Show a TorchRL checkpoint that has one buffer as its components, and not as that buffer.
};

}  // namespace tdscope
