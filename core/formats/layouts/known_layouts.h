#pragma once
#include <span>

#include "core/formats/layouts/timeline.h"

namespace tdscope {

/// What a layout calls the parts of a step. Each is any number of keys, parted by spaces.
struct StepNames {
  std::string_view ends;  ///< With none, each run of one id is an episode.
  std::string_view terminated;
  std::string_view truncated;
  std::string_view reward;
  std::string_view action;
  std::string_view observation;
  std::string_view nextObservation;
  std::string_view first;
};

/// Some of a timeline's episodes, on their way back into the layout that they came from.
struct KeptSteps {
  const StepLayout& layout;
  TensorDict steps;                 ///< With one batch dimension, and without the id that was made up.
  std::vector<std::int64_t> ends;   ///< The row after each episode's last.
  std::vector<std::string> groups;  ///< The name of each one's group, if they were groups.

  [[nodiscard]] const Node& stored() const { return layout.stored->root; }
};

/// One way in which programs store steps. A new one is an entry in known_layouts.cpp.
struct KnownLayout {
  std::string_view name;
  /// Empty unless the tree is laid out so. It reads a few values at most, and throws Error if those make no sense.
  std::optional<Timeline> (*find)(const Dataset& stored);
  std::optional<StepNames> names;  ///< Empty for TorchRL's.
  /// The tree that the source would have if it held only those episodes. Null where that is a TorchRL checkpoint.
  TensorDict (*store)(const KeptSteps& kept);
  std::string_view caution;  ///< What to know when its steps are given TorchRL's names.
};

/// In the order in which they are tried.
[[nodiscard]] std::span<const KnownLayout> knownLayouts();

}  // namespace tdscope
