#pragma once
#include <span>

#include "core/episodes/layouts/timeline.h"
#include "core/formats/writer.h"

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

/// What the reward in a row has to do with the observation in it.
enum class Timing : std::uint8_t {
  /// The row's action was taken from it, and the reward followed. An episode's last observation is in a key of its own,
  /// in a row to spare, or nowhere.
  Departure,
  /// The reward came with it. An episode's last row has its last observation, and is no step. So it is in Dreamer,
  /// whose version says which action a row has.
  Arrival,
};

/// What a layout's rows mean, beyond their names.
struct Conventions {
  Timing timing = Timing::Departure;
  bool encodesPictures = false;  ///< As JPEG, which its library decodes.
};

struct KeptSteps;

/// The library that a layout is of, and what that loads.
struct Owner {
  std::string_view name;           ///< Empty if there is none, so that any format will do.
  const Writer* writer = nullptr;  ///< Null if it loads none that tdscope writes.
  /// Lines of Python that load the stored tree from `path`. Null if the format's own will do.
  std::string (*loading)(const TensorDict& stored) = nullptr;
  /// For kFilesWriter: the files that hold the stored tree.
  Content (*files)(const KeptSteps& kept, const TensorDict& stored) = nullptr;
  std::string_view fileBeside;  ///< If the source has this, a file like the source's is not enough.
};

/// One way in which programs store steps. A new one is an entry in known_layouts.cpp.
struct KnownLayout {
  std::string_view name;
  /// Empty unless the tree is laid out so. It reads a few values at most, and throws Error if those make no sense.
  std::optional<Timeline> (*find)(const Dataset& stored);
  std::optional<StepNames> names;  ///< Empty for TorchRL's.
  /// The tree that the source would have if it held only those episodes. Null if it cannot be stored again.
  TensorDict (*store)(const KeptSteps& kept);
  Owner owner;
  Conventions conventions;
};

/// In the order in which they are tried.
[[nodiscard]] std::span<const KnownLayout> knownLayouts();

}  // namespace tdscope
