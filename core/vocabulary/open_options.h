#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/vocabulary/rows.h"
#include "core/vocabulary/tensors/key.h"

namespace tdscope {

/// Where to find the parts of a step, as parseKey() reads them. An empty one is where the layout has it.
struct StepKeys {
  std::string done;
  std::string reward;
  std::string id;

  [[nodiscard]] bool isEmpty() const { return done.empty() && reward.empty() && id.empty(); }
  bool operator==(const StepKeys&) const = default;
};

/// What the user calls the parts of a leaf. They apply to `next/KEY` too, wherever their number fits.
struct LeafNames {
  Key key;
  std::vector<std::string> axes;      ///< Of its last dimensions. An empty one has no name.
  std::vector<std::string> channels;  ///< The positions along its last dimension.

  bool operator==(const LeafNames&) const = default;
};

/// How the user asked for a path to be read.
struct OpenOptions {
  bool groupDottedNames = false;  ///< Show "a.b" as "b" in a dict "a".
  /// How to read a file that has no metadata: "KEY=DTYPE" or "KEY=DTYPE:SHAPE", where one size may be -1.
  std::vector<std::string> rawLeaves;
  std::vector<std::string> derived;  ///< Entries to add, each "KEY = EXPRESSION".
  // These replace what the dataset says, or what is estimated, of its rows.
  std::optional<std::int64_t> filledRows;
  std::optional<std::int64_t> oldestRow;
  std::optional<std::size_t> timeAxis;
  StepKeys stepKeys;
  /// Show a TorchRL checkpoint that has one buffer as its components, and not as that buffer.
  bool allComponents = false;
  bool asSteps = false;      ///< Where it holds steps in a layout other than TorchRL's, show those as one timeline.
  bool withSampler = false;  ///< Add a prioritized buffer's priorities, as `sampler/priority`.
  std::vector<LeafNames> names;
  RowChoice rowChoice;

  bool operator==(const OpenOptions&) const = default;
};

}  // namespace tdscope
