#pragma once
#include "core/dict/dataset.h"
#include "core/dict/step_keys.h"

namespace tdscope {

// The means by which a layout makes one dict of steps out of what a file stores. None of them copies a value.

struct Timeline {
  TensorDict steps;
  RowModel rows;
  Key home;                    ///< The stored dict that holds them.
  std::vector<Key> leftovers;  ///< Stored entries that are no part of it.
  Key madeId;
  std::vector<std::string> groupNames;
  std::vector<std::int64_t> clippedStarts;  ///< These four are as in StepLayout.
  bool holdsPlainNumbers = false;
  std::string guess;
  std::vector<ChunkJoin> chunkJoins;
};

/// A count that a dict has under `name`: as an attribute, as plain data or as a tensor of one value. Blocks.
[[nodiscard]] std::optional<std::int64_t> countIn(const Node& dict, const std::string& name);
/// All of a short list of integers. Blocks, and throws Error.
[[nodiscard]] std::vector<std::int64_t> integersOf(const Tensor& list);
[[nodiscard]] Tensor listOfIntegers(const std::vector<std::int64_t>& integers);

/// What has a value for each step in the dict at `home`, and any text beside it.
[[nodiscard]] Timeline gatherSteps(const Node& root, const Key& home, const Shape& batchSize);

struct StepGroup {
  std::string name;
  TensorDict steps;
  std::int64_t length = 0;
};

/// The dicts in `parent` that are called `prefix` and a number, in the order of those numbers. With no prefix, one
/// such as "traj_" will do. Those that have no action or reward are left out.
[[nodiscard]] std::vector<StepGroup> numberedGroups(const Node& parent, std::optional<std::string_view> prefix);

/// The groups one after another, with a leaf called `idName` that tells them apart. A leaf that has one row more than
/// each group has steps, as observations may, gives both KEY and next_KEY. `home` is where the groups are stored.
[[nodiscard]] Timeline joinGroups(const Node& root, const Key& home, const std::vector<StepGroup>& groups,
                                  const std::string& idName = "episode_index");

/// A list of tuples or dicts, each of which is one step, at the root or just below it. Empty if there is none.
[[nodiscard]] std::optional<Timeline> findTransitions(const Node& root);

/// For each row, the number of its run. The runs stop before each of `ends`.
[[nodiscard]] Tensor runNumbers(std::vector<std::int64_t> ends);
/// Gives the timeline such a leaf.
void addRunNumbers(Timeline& timeline, std::vector<std::int64_t> ends, std::string name);

}  // namespace tdscope
