#pragma once
#include "core/dict/picked_rows.h"
#include "core/episodes/finder/episodes.h"

namespace tdscope {

/// Some episodes of a dataset, one after another, on their way into an output.
struct KeptSteps {
  /// Both must outlive it. Throws Error if there are no episodes.
  KeptSteps(const Dataset& dataset, const Steps& allSteps, std::vector<Episode> chosen);

  const Dataset& timeline;
  const Steps& all;
  std::vector<Episode> episodes;
  RowPick rows;                    ///< Of `all`.
  std::vector<std::int64_t> ends;  ///< The row after each episode's last.
  TensorDict steps;                ///< With one batch dimension, and without what was only added to be shown.

  std::vector<std::string> groups;  ///< The name of each one's group, if they were groups.
  std::string destination;
  std::optional<std::int64_t> dreamerVersion;  ///< As the user has given it.

  [[nodiscard]] const StepLayout& layout() const { return timeline.layout; }
  [[nodiscard]] const Dataset& source() const { return *timeline.layout.stored; }
  [[nodiscard]] const Node& stored() const { return source().root; }
  [[nodiscard]] Slice rowsOf(std::size_t episode) const {
    return {episode == 0 ? 0 : ends[episode - 1], ends[episode]};
  }

  /// For each episode, whether any of a leaf of `steps` is true in its last row. Blocks, and throws Error.
  [[nodiscard]] std::vector<bool> isSetAtEnds(const Tensor& flag) const;
};

/// Adds `count` of an episode's steps, from its step `first` on.
void addSteps(RowPick& rows, const Episode& episode, std::int64_t stride, std::int64_t first, std::int64_t count);

/// Bool, and true in the last row of each run that `isSet`. The runs stop before each of `ends`.
[[nodiscard]] Tensor flagsAtEnds(const std::vector<std::int64_t>& ends, std::vector<bool> isSet);

}  // namespace tdscope
