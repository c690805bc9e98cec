#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/vocabulary/tensors/key.h"

namespace tdscope {

struct Dataset;

/// Where the parts of a step are, in a layout that does not name them as TorchRL does. A key that it lacks is empty.
struct StepRoles {
  struct Observation {
    Key key;   ///< A leaf or a dict.
    Key next;  ///< What followed the action.
  };

  std::vector<Key> ends;    ///< An episode ends where any of these is true.
  bool endsWithId = false;  ///< Each run of one id is a whole episode, whatever the flags say.
  Key first;                ///< True on an episode's first step, so that one which lacks it has lost its start.
  Key terminated;
  Key truncated;
  Key reward;
  Key id;
  Key action;
  std::vector<Observation> observations;
};

/// A writer that had filled a file at the row `last` went on in another, at the row `next`, which is a later one.
struct ChunkJoin {
  std::int64_t last = 0;
  std::int64_t next = 0;
};

/// How a timeline was made from what a file stores. A dataset that is shown as it is stored has the default.
struct StepLayout {
  std::string name;
  std::size_t place = 0;           ///< In the list of known layouts.
  std::optional<StepRoles> roles;  ///< Empty if the keys are TorchRL's.
  Key home;                        ///< The stored dict that holds the steps.
  Key madeId;                      ///< A leaf that numbers the episodes, and is stored nowhere.
  /// The stored names of episodes that were groups, by that number.
  std::shared_ptr<const std::vector<std::string>> groupNames;
  std::vector<std::int64_t> clippedStarts;  ///< Rows before which a ring's writer may have taken steps away. Ascending.
  bool holdsPlainNumbers = false;           ///< Some of its leaves are stored as Python's numbers, and not as arrays.
  std::string guess;                        ///< A sentence, if the episodes rest on one.
  std::vector<ChunkJoin> chunkJoins;
  std::shared_ptr<const Dataset> stored;

  [[nodiscard]] bool isTimeline() const { return stored != nullptr; }
};

}  // namespace tdscope
